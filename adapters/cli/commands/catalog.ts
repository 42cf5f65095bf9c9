import process from "node:process";
import type { Drift } from "../../../src/catalog/drift.ts";
import { checkCatalog, updateCatalog } from "../../deployment/catalog-drift.ts";
import { loadDeployment } from "../../deployment/load-deployment.ts";
import type { DeploymentFlags } from "../deployment-flags.ts";
import { count, print } from "../output.ts";
import { withProgress } from "../progress.ts";
import { table } from "../table.ts";

const ACTIVITY = "Reading the database's schema";
const NO_DRIFT = "weir.yaml matches the source.";

export async function check(flags: DeploymentFlags): Promise<void> {
  const deployment = await loadDeployment({ config: flags.config });
  const { drift } = await withProgress(ACTIVITY, () => checkCatalog(deployment));
  const advice = "`weir catalog update` adds what is new as excluded. Edit weir.yaml for the rest.";
  print(flags, { drift }, drift.length === 0 ? [NO_DRIFT] : [...listing(drift), "", advice]);
  if (drift.length > 0) process.exitCode = 1;
}

export async function update(flags: DeploymentFlags): Promise<void> {
  const deployment = await loadDeployment({ config: flags.config });
  const { added, drift } = await withProgress(ACTIVITY, () => updateCatalog(deployment));
  const lines: string[] = [];
  if (added.length > 0) {
    lines.push(
      `Added ${count(added.length, "exclusion")} to weir.yaml:`,
      "",
      ...listing(added),
      "",
    );
  }
  if (drift.length > 0) lines.push("Edit weir.yaml to settle these:", "", ...listing(drift));
  else lines.push(NO_DRIFT);
  print(flags, { added, drift }, lines);
}

function listing(drift: readonly Drift[]): string[] {
  const rows = drift.map((entry) => [entry.table, entry.column ?? "", entry.message]);
  return table(["Table", "Column", "Difference"], rows);
}
