import { quoteName, quoteText } from "../values/text.ts";
import type { LoadedTable } from "./loading.ts";
import { SNAPSHOT_SCHEMA, type SnapshotIndex } from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";

/** Fetching more than this share of a table's rows one by one is slower than scanning it. */
const SELECTIVE_SHARE = 0.01;

/**
 * Hides the learned indexes that would slow this query down. SQLite will walk an index that lacks
 * a needed column just to save a sort, fetching every row at random. It has no switch for an index,
 * so a hidden one is given statistics that make it useless.
 */
export function chooseIndexes({ connection }: SnapshotStore, tables: readonly LoadedTable[]): void {
  const updates: string[] = [];
  for (const loaded of tables) {
    for (const index of loaded.snapshot.indexes) {
      const { learned } = index;
      if (!learned || learned.hidden !== helps(index, learned.statistics, loaded)) continue;
      learned.hidden = !learned.hidden;
      // The last figure differs, since SQLite never again trusts an index with a single value.
      const { rows } = loaded.snapshot;
      const useless = `${learned.statistics
        .map(() => rows)
        .with(-1, 1)
        .join(" ")} unordered`;
      updates.push(`UPDATE ${SNAPSHOT_SCHEMA}.sqlite_stat1
        SET stat = ${quoteText(learned.hidden ? useless : learned.statistics.join(" "))}
        WHERE idx = ${quoteText(index.name)};`);
    }
  }
  if (updates.length > 0) {
    connection.exec(`${updates.join("")} ANALYZE ${SNAPSHOT_SCHEMA}.sqlite_schema`);
  }
}

function helps(
  index: SnapshotIndex,
  statistics: readonly number[],
  { need, snapshot }: LoadedTable,
) {
  if (covers(index, need.columns)) return true;
  const [, rowsPerValue = snapshot.rows] = statistics;
  const searched = need.accesses.flatMap(({ equal, correlated }) => [...equal, ...correlated]);
  return (
    rowsPerValue <= snapshot.rows * SELECTIVE_SHARE &&
    searched.some((column) => quoteName(column) === index.terms[0])
  );
}

export function covers(
  { terms }: Pick<SnapshotIndex, "terms">,
  columns: readonly string[],
): boolean {
  return columns.every((column) => terms.includes(quoteName(column)));
}
