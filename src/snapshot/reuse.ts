import type { Profile } from "../config/limits.ts";
import { quoteName } from "../values/text.ts";
import type { SqlValue } from "../values/typed-value.ts";
import { implies } from "./implies.ts";
import { measure } from "./measure.ts";
import { type RowFilter, renderFilter } from "./row-filter.ts";
import {
  hasColumns,
  integerKeyOf,
  qualified,
  type Snapshot,
  type SnapshotContent,
} from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";
import { MINIMUM_CELL_BYTES } from "./source-limits.ts";
import type { CopyUsage, SourceRead } from "./source-reader.ts";

/** Scanning this many rows costs about as much as one small read of the source. */
const QUICK_SCAN_ROWS = 2000;

/** Whether the source can find a need's rows through an index, and they are likely to be few. */
export function sourceSeeks({ filter, live }: SnapshotContent, profile: Profile): boolean {
  const indexed = (column: string) =>
    column === live.integerKey || live.indexes.some(([first]) => first === column);
  // Under `report` a range often holds most of the table.
  return seeks(filter, indexed, profile === "interactive");
}

function snapshotSeeks(snapshot: Snapshot, filter: RowFilter): boolean {
  const indexed = (column: string) =>
    column === integerKeyOf(snapshot) ||
    snapshot.indexes.some(({ terms }) => terms[0] === quoteName(column));
  return snapshot.rows <= QUICK_SCAN_ROWS || seeks(filter, indexed, true);
}

function seeks(filter: RowFilter, indexed: (column: string) => boolean, ranges: boolean): boolean {
  switch (filter.kind) {
    case "and":
      return filter.terms.some((term) => seeks(term, indexed, ranges));
    case "or":
      return filter.terms.every((term) => seeks(term, indexed, ranges));
    case "compare":
      return indexed(filter.column) && (filter.op === "=" || (ranges && filter.op !== "<>"));
    case "in":
      return indexed(filter.column);
    default:
      return false;
  }
}

/**
 * Finds a retained snapshot that holds all that is needed and is proved to show the source as `read`
 * sees it. Passes over one that would have to be scanned for rows that the source can look up.
 */
export async function findReusable(
  store: SnapshotStore,
  read: SourceRead,
  need: SnapshotContent,
  profile: Profile,
): Promise<Snapshot | undefined> {
  const { table, live, filter } = need;
  const lookedUp = sourceSeeks(need, profile);
  const isCurrent = ({ freshness }: Snapshot) => freshness?.stamp === read.stamp;
  const discardStale = (isStale: (snapshot: Snapshot) => boolean) => {
    for (const snapshot of store.retainedOf(table.name)) {
      if (!isCurrent(snapshot) && isStale(snapshot)) store.discard(snapshot);
    }
  };
  discardStale(({ freshness }) => freshness?.fingerprint === undefined);
  if (!live.retainable || read.stamp === undefined) return undefined;

  const [best] = store
    .retainedOf(table.name)
    .filter((snapshot) => hasColumns(snapshot, need.columns))
    .filter((snapshot) => implies(filter, snapshot.filter, live))
    .filter((snapshot) => !lookedUp || snapshotSeeks(snapshot, filter) || isExact(snapshot, filter))
    .sort((a, b) => b.indexes.length - a.indexes.length || a.rows - b.rows);
  if (!best || isCurrent(best)) return best;
  if (lookedUp) return undefined;

  const fingerprint = await read.fingerprint?.(table);
  discardStale(({ freshness }) => freshness?.fingerprint !== fingerprint);
  for (const { freshness } of store.retainedOf(table.name)) {
    if (freshness) freshness.stamp = read.stamp;
  }
  return isCurrent(best) ? best : undefined;
}

/** Whether a snapshot that holds all of a filter's rows holds no others. */
function isExact(snapshot: Snapshot, filter: RowFilter): boolean {
  return implies(snapshot.filter, filter, snapshot.live);
}

export function wholeUsage(snapshot: Snapshot, columns: readonly string[]): CopyUsage {
  const columnBytes = columns.map((column) => snapshot.columnBytes.get(column) ?? 0);
  return { rows: snapshot.rows, columnBytes };
}

/** What copying just the needed rows would have used. Counting stops past `maxRows`. */
export function neededUsage(
  store: SnapshotStore,
  snapshot: Snapshot,
  need: SnapshotContent,
  maxRows: number,
): CopyUsage {
  if (isExact(snapshot, need.filter)) return wholeUsage(snapshot, need.columns);
  const columns = need.columns.map((column) => {
    const allShort = snapshot.columnBytes.get(column) === snapshot.rows * MINIMUM_CELL_BYTES;
    const affinity = allShort ? undefined : snapshot.live.columns.get(column)?.affinity;
    return { sql: quoteName(column), affinity };
  });
  const selected = columns.filter(({ affinity }) => affinity).map(({ sql }) => sql);
  const bindings: SqlValue[] = [];
  const from = `(SELECT ${selected.join(", ") || "1"} FROM ${qualified(snapshot.name)}
    WHERE ${renderFilter(need.filter, quoteName, bindings)} LIMIT ?)`;
  bindings.push(BigInt(maxRows + 1));
  return measure(store.connection, { from, bindings }, columns);
}
