import type { AccessPattern } from "../planner/plan.ts";
import { quoteName, quoteText } from "../values/text.ts";
import type { LoadedTable } from "./loading.ts";
import { hasColumns, integerKeyOf, qualified, SNAPSHOT_SCHEMA, type Snapshot } from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";

/** Below this, any plan is quick. */
const FEWEST_ROWS = 32;
/** Up to this, an index costs a few milliseconds. */
const CHEAP_ROWS = 20_000;
const MAX_COVERED_COLUMNS = 4;

/**
 * Gives the tables of a join or a correlated subquery the indexes and statistics without which
 * SQLite picks a quadratic plan. A large table that is the query's largest gets none for a plain
 * join: it is best scanned once, as the outer loop.
 */
export function indexJoins(store: SnapshotStore, tables: readonly LoadedTable[]): void {
  const references = tables.reduce((sum, { need }) => sum + (need.accesses.length || 1), 0);
  if (references < 2) return;
  const largest = Math.max(...tables.map(({ snapshot }) => snapshot.rows));
  if (largest < FEWEST_ROWS) return;
  const canSearchLarge = tables.some(
    ({ snapshot }) => snapshot.rows > CHEAP_ROWS && snapshot.indexes.some(({ learned }) => learned),
  );
  for (const { need, snapshot } of tables) {
    const { rows } = snapshot;
    // Between two tables, SQLite's own automatic index does as well.
    const probed = references > 2 && (rows <= CHEAP_ROWS || rows < largest);
    const keys = need.accesses.flatMap(({ correlated, joined }) => [
      ...(correlated.length > 0 ? [correlated] : []),
      ...(probed ? joined.map((column) => [column]) : []),
    ]);
    if (rows >= FEWEST_ROWS) {
      for (const key of keys) ensureIndex(store, snapshot, key, "lookup");
    }
    // Walking a small table in group order, and searching the large one, saves sorting the join.
    if (canSearchLarge && rows <= CHEAP_ROWS) {
      for (const key of need.accesses.map(plainGrouping))
        ensureIndex(store, snapshot, key, "order");
    }
    if (!snapshot.analyzed) analyze(store, snapshot);
  }
}

function plainGrouping({ grouped }: AccessPattern): string[] {
  const isPlain = grouped.every(({ sql, columns }) => sql === quoteName(columns[0] ?? ""));
  return isPlain ? grouped.flatMap(({ columns }) => columns) : [];
}

function ensureIndex(
  store: SnapshotStore,
  snapshot: Snapshot,
  key: readonly string[],
  use: "lookup" | "order",
): void {
  if (key.length === 0 || !hasColumns(snapshot, key)) return;
  if (key.some((column) => column === integerKeyOf(snapshot))) return;
  const wanted = key.map(quoteName);
  const existing = snapshot.indexes
    .filter(({ learned }) => !learned?.hidden)
    .find((index) => wanted.every((term) => index.terms.slice(0, wanted.length).includes(term)));
  if (existing) {
    existing.usedAt = store.queries;
    return;
  }
  const name = store.privateName();
  const covered = snapshot.columns.length <= MAX_COVERED_COLUMNS ? snapshot.columns : [];
  const terms = [...new Set([...wanted, ...covered.map(quoteName)])];
  // `unordered` keeps it to lookups: walking it in order would fetch every row at random.
  const restriction = use === "lookup" ? " unordered" : "";
  store.connection.exec(`
    CREATE INDEX ${qualified(name)} ON ${quoteName(snapshot.name)} (${terms.join(", ")});
    ANALYZE ${qualified(name)};
    UPDATE ${SNAPSHOT_SCHEMA}.sqlite_stat1 SET stat = stat || '${restriction}'
      WHERE idx = ${quoteText(name)}`);
  snapshot.indexes.push({ name, terms, usedAt: store.queries });
  snapshot.analyzed = false;
}

/** Tells the query planner the table's exact size, and has it read the statistics again. */
function analyze({ connection }: SnapshotStore, snapshot: Snapshot): void {
  const table = quoteText(snapshot.name);
  connection.exec(`
    DELETE FROM ${SNAPSHOT_SCHEMA}.sqlite_stat1 WHERE tbl = ${table} AND idx IS NULL;
    INSERT INTO ${SNAPSHOT_SCHEMA}.sqlite_stat1 VALUES (${table}, NULL, '${snapshot.rows || 1}');
    ANALYZE ${SNAPSHOT_SCHEMA}.sqlite_schema`);
  snapshot.analyzed = true;
}
