import type { CatalogTable, StoreName } from "../catalog/catalog.ts";
import { invalidRequest, WeirError } from "../errors.ts";
import type { AccessPattern, Filter, Plan } from "../planner/plan.ts";
import { filterColumns } from "./bind-filter.ts";
import type { Probe } from "./column-probe.ts";
import type { Evaluate } from "./operands.ts";
import type { LiveTable, SourceRead } from "./source-reader.ts";

/** What a query needs of one table, now that SQLite and the live source have had their say. */
export interface LiveNeed {
  readonly name: string;
  readonly table: CatalogTable;
  readonly live: LiveTable;
  readonly read: SourceRead;
  /** In catalog order. */
  readonly columns: readonly string[];
  readonly filter: Filter;
  readonly accesses: readonly AccessPattern[];
  /** False for a table that is named only in dead code, and so needs no rows. */
  readonly opened: boolean;
  readonly estimatedRows: number;
}

const DRIFT = "The operator can see what changed with `weir catalog check`.";

/** Throws `source_unavailable` if something that the query needs has left the source. */
export function tableNeeds(
  plan: Plan,
  probe: Probe,
  tables: readonly CatalogTable[],
  reads: ReadonlyMap<StoreName, SourceRead>,
): LiveNeed[] {
  const tested = plan.tables.flatMap(({ table, filter }) => filterColumns(table, filter));
  return tables.map((table) => {
    const { name } = table;
    const read = reads.get(table.store);
    const planned = plan.tables.find((need) => need.table === name);
    const live = read?.describe(table);
    if (!read || !planned || !live) throw gone(`The table ${name} cannot be read from the source.`);
    const wanted = new Set(probe.reads.get(name));
    for (const ref of tested) if (ref.table === name) wanted.add(ref.column);
    const columns = table.columns.map((column) => column.name).filter((it) => wanted.has(it));
    const missing = columns.find((column) => !live.columns.has(column));
    if (missing !== undefined) {
      throw gone(`The column ${name}.${missing} cannot be read from the source. Leave it out.`);
    }
    const { filter, accesses } = planned;
    const estimatedRows = live.estimatedRows ?? Number.POSITIVE_INFINITY;
    const opened = probe.reads.has(name);
    return { name, table, live, read, columns, filter, accesses, opened, estimatedRows };
  });
}

/** Refuses the PostgreSQL habits that would give a wrong answer on these columns. */
export function refuseSuspects(plan: Plan, needs: readonly LiveNeed[], evaluate: Evaluate): void {
  for (const { table, column, kinds, when, hint } of plan.suspects) {
    const kind = needs.find(({ name }) => name === table)?.live.columns.get(column)?.nativeKind;
    if (!kind || !kinds.includes(kind)) continue;
    const value = when && evaluate(when.operand, "BLOB");
    if (!when || (typeof value === "string" && new RegExp(when.pattern).test(value))) {
      throw invalidRequest(hint);
    }
  }
}

function gone(hint: string): WeirError {
  return new WeirError("source_unavailable", { hint: `${hint} ${DRIFT}` });
}
