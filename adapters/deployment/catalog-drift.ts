import { readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { type Drift, findDrift } from "../../src/catalog/drift.ts";
import { reviewedEntries } from "../../src/catalog/reviewed-entries.ts";
import { ConfigShape } from "../../src/config/config.ts";
import type { Review } from "../../src/config/tables.ts";
import { located, readYaml } from "../../src/config/yaml-document.ts";
import { type NewExclusions, withExclusions } from "../../src/config/yaml-insertion.ts";
import { SetupError } from "../../src/errors.ts";
import { randomId } from "../../src/random-id.ts";
import { RESERVED_TABLE_NAMES } from "../../src/services.ts";
import { errorCode } from "../error-code.ts";
import type { Deployment } from "./load-deployment.ts";
import { readSchema } from "./read-schema.ts";

/** How `weir.yaml` differs from the source. It changes nothing. */
export async function checkCatalog(deployment: Deployment): Promise<{ drift: Drift[] }> {
  const { config, source, locate } = deployment;
  located(locate, () => reviewedEntries(config, RESERVED_TABLE_NAMES));
  return { drift: findDrift(config, await readSchema(source)) };
}

/** Lists what is new as excluded. `drift` is what is left, which only the operator can settle. */
export async function updateCatalog({ file, source }: Deployment) {
  const schema = await readSchema(source);
  // Read only now, so that an edit made while the source was being read is kept.
  const before = readFileSync(file, "utf8");
  const { value: config, locate } = readYaml(before, file, ConfigShape);
  located(locate, () => reviewedEntries(config, RESERVED_TABLE_NAMES));
  const found = findDrift(config, schema);
  const added = found.filter(({ kind }) => kind === "new");
  const drift = found.filter(({ kind }) => kind !== "new");
  if (added.length === 0) return { added, drift };

  const after = located(locate, () => withExclusions(before, additionsOf(added)));
  const updated = checkedReview(after, file);
  if (JSON.stringify(findDrift(updated, schema)) !== JSON.stringify(drift)) {
    throw leftUnchanged(file, "Its layout is not one that can be extended safely.");
  }
  replaceFile(file, after);
  return { added, drift };
}

function additionsOf(added: readonly Drift[]): NewExclusions[] {
  const byParent = new Map<string | undefined, [string, string][]>();
  for (const { table, column, message } of added) {
    const parent = column === undefined ? undefined : table;
    byParent.set(parent, [...(byParent.get(parent) ?? []), [column ?? table, message]]);
  }
  return [...byParent].map(([table, entries]) => ({
    path: table === undefined ? [] : ["tables", table],
    entries,
  }));
}

function checkedReview(text: string, file: string): Review {
  try {
    const { value, locate } = readYaml(text, "With the additions", ConfigShape);
    located(locate, () => reviewedEntries(value, RESERVED_TABLE_NAMES));
    return value;
  } catch (error) {
    throw error instanceof SetupError ? leftUnchanged(file, error.message) : error;
  }
}

function leftUnchanged(file: string, why: string): SetupError {
  return new SetupError(
    `${file} was left unchanged. ${why} Add by hand what \`weir catalog check\` lists.`,
  );
}

/** By a rename, so that a crash or a full disk leaves the old file whole. */
function replaceFile(file: string, text: string): void {
  const target = realpathSync(file);
  const temporary = `${target}.${randomId()}.tmp`;
  try {
    writeFileSync(temporary, text, { flag: "wx", mode: statSync(target).mode, flush: true });
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw leftUnchanged(file, `It cannot be written (${errorCode(error)}).`);
  }
}
