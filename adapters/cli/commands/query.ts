import { Buffer } from "node:buffer";
import type { SqlResult } from "../../../src/tools/query-tool.ts";
import type { TypedValue } from "../../../src/values/typed-value.ts";
import { createWeir } from "../../../src/weir.ts";
import { loadOptions } from "../../deployment/load-options.ts";
import type { DeploymentFlags } from "../deployment-flags.ts";
import { count, note, print } from "../output.ts";
import { readAssignments } from "../parameters.ts";
import { withProgress } from "../progress.ts";
import { readStandardInput } from "../standard-input.ts";
import { stopSignal } from "../stop-signal.ts";
import { table } from "../table.ts";
import { tokenFromEnvironment } from "../token-from-environment.ts";

interface QueryFlags extends DeploymentFlags {
  readonly param?: readonly string[];
  readonly profile?: string;
  readonly limit?: number;
}

export async function query(given: string, flags: QueryFlags): Promise<void> {
  const { config, profile, limit } = flags;
  const parameters = readAssignments(flags.param ?? []);
  const options = await loadOptions({ config });
  const token = tokenFromEnvironment();
  const sql = given === "-" ? await readStandardInput() : given;
  const signal = stopSignal();
  const weir = await createWeir(options);
  try {
    const result = await withProgress("Running the query", () =>
      weir.callTool(token, "data__query", { sql, parameters, profile, limit }, { signal }),
    );
    print(flags, result, flags.json ? [] : resultTable(result));
    if (!flags.json) note(summary(result));
  } finally {
    await weir.close();
  }
}

function resultTable({ columns, rows }: SqlResult): string[] {
  const holdsNumbers = columns.map((_, column) =>
    rows.every((row) => row[column]?.type !== "text" && row[column]?.type !== "blob"),
  );
  return table(
    columns.map(({ name }) => name),
    rows.map((row) => row.map(cellText)),
    (column) => holdsNumbers[column] === true,
  );
}

function cellText(cell: TypedValue): string {
  if (cell.type === "null") return "NULL";
  if (cell.type === "blob") return `x'${Buffer.from(cell.value, "base64").toString("hex")}'`;
  return String(cell.value);
}

function summary({ rows, truncated, source_rows }: SqlResult): string {
  const size = `${count(rows.length, "row")}, from ${count(source_rows, "source row")}.`;
  return truncated ? `${size} Truncated: raise --limit, or aggregate in the query.` : size;
}
