import { WeirError } from "../errors.ts";
import { renderFilter } from "../snapshot/row-filter.ts";
import type { StateRowsRequest, StateTables } from "../snapshot/state-rows.ts";
import { quoteName } from "../values/text.ts";
import type { SqlValue } from "../values/typed-value.ts";
import { pause } from "../waiting.ts";
import { filterRange, type Range } from "./filter-range.ts";
import type { Paging, PublishedTable } from "./published-table.ts";
import type { StateSession, StateStore, StateValue } from "./state-store.ts";

export interface StateTablesParts {
  readonly state: StateStore;
  readonly tenant: string;
  readonly published: readonly PublishedTable[];
  /** Brings the named tables up to date. */
  refresh(tables: readonly string[]): Promise<void>;
}

const BATCH_ROWS = 2000;
/** In rows of the paging table. The SQLite store holds the event loop while it reads one window. */
const WINDOW = { smallest: 250, largest: 8000 };

/** Reads the published tables of the state store for the engine, which never opens it. */
export function createStateTables(parts: StateTablesParts): StateTables {
  const { state, tenant, published } = parts;
  const byName = new Map(published.map((entry) => [entry.table.name, entry]));

  return async (tables, signal) => {
    await parts.refresh(tables);
    signal.throwIfAborted();
    const view = await state.view();
    return {
      async *rows(request) {
        const source = byName.get(request.table);
        if (!source) throw new WeirError("source_unavailable");
        for await (const rows of readWindows(view, tenant, source, request)) {
          for (let start = 0; start < rows.length; start += BATCH_ROWS) {
            yield rows.slice(start, start + BATCH_ROWS);
          }
          signal.throwIfAborted();
        }
      },
      end: () => view.end(),
    };
  };
}

/**
 * Windows are cut by the index alone, and filtered afterwards. So each statement is short even when
 * the filter keeps almost nothing, and no row is visited by two of them.
 */
async function* readWindows(
  view: StateSession,
  tenant: string,
  source: PublishedTable,
  request: StateRowsRequest,
): AsyncGenerator<StateValue[][]> {
  const { paging } = source;
  if (!paging) {
    yield await readRows(view, tenant, source, request);
    return;
  }
  const key = source.table.columns.find(({ sourceName }) => sourceName === paging.column);
  let { low, high } = filterRange(request.filter, key?.name, paging.id);
  let { maxRows } = request;
  let size = WINDOW.smallest;
  while (low <= high && maxRows > 0) {
    const { rows: ends } = await view.run({
      sql: windowEndSql(paging),
      args: [tenant, low, high, BigInt(size)],
    });
    const end = BigInt(ends[0]?.window_end ?? high);
    const rows = await readRows(view, tenant, source, { ...request, maxRows }, { low, high: end });
    yield rows;
    low = end + 1n;
    maxRows -= rows.length;
    const fitting = Math.floor((size * BATCH_ROWS) / (rows.length + 1));
    size = Math.max(WINDOW.smallest, Math.min(fitting, size * 2, WINDOW.largest));
    if (low <= high) await pause();
  }
}

function windowEndSql({ table, column }: Paging): string {
  const key = quoteName(column);
  return `
    SELECT ${key} AS window_end FROM ${table}
    WHERE tenant_id = ? AND ${key} BETWEEN ? AND ?
    ORDER BY ${key} LIMIT 1 OFFSET ?`;
}

async function readRows(
  view: StateSession,
  tenant: string,
  { table, from, paging }: PublishedTable,
  { columns, filter, maxRows }: StateRowsRequest,
  window?: Range,
): Promise<StateValue[][]> {
  const columnSql = (name: string) => {
    const column = table.columns.find((known) => known.name === name);
    if (!column) throw new WeirError("source_unavailable");
    const quoted = quoteName(column.sourceName);
    // Given two lower bounds, SQLite may seek by the filter's and so rescan every earlier window.
    return column.sourceName === paging?.column ? `(${quoted} + 0)` : quoted;
  };
  const bindings: SqlValue[] = [tenant];
  const conditions = ["tenant_id = ?", renderFilter(filter, columnSql, bindings)];
  if (paging && window) {
    conditions.push(`${quoteName(paging.column)} BETWEEN ? AND ?`);
    bindings.push(window.low, window.high);
  }
  const aliases = columns.map((_, index) => `c${index}`);
  const selected = columns.map((name, index) => `${columnSql(name)} AS ${aliases[index]}`);
  const { rows } = await view.run({
    sql: `
      SELECT ${selected.join(", ") || "1"} FROM ${from} AS published
      WHERE ${conditions.join(" AND ")} LIMIT ?`,
    // A request's filter holds only integers and text.
    args: [...(bindings as StateValue[]), BigInt(maxRows)],
  });
  return rows.map((row) => aliases.map((alias) => row[alias] ?? null));
}
