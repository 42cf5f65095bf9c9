import type { CatalogTable } from "../catalog/catalog.ts";
import { foldName, quoteName, ROWID_NAMES } from "../values/text.ts";
import type { RowFilter } from "./row-filter.ts";
import type { LiveTable } from "./source-reader.ts";

/** The attached in-memory database that holds every snapshot. */
export const SNAPSHOT_SCHEMA = "snap";

/** Some columns of some rows of a published table. */
export interface SnapshotContent {
  readonly table: CatalogTable;
  readonly live: LiveTable;
  readonly columns: readonly string[];
  readonly filter: RowFilter;
}

export interface SnapshotIndex {
  readonly name: string;
  /** Its terms as SQL: quoted column names, or expressions over them. */
  readonly terms: readonly string[];
  /** Set on a covering index built while idle. Others were made for one query's lookups. */
  readonly learned?: {
    /** The leading terms that it was wished for. */
    readonly key: readonly string[];
    /** What `ANALYZE` found: the rows, then the rows per value of each prefix. */
    readonly statistics: readonly number[];
    hidden: boolean;
  };
  /** The store's query count when a query last had a use for it. */
  usedAt: number;
}

/** A table in the snapshot database. */
export interface Snapshot extends SnapshotContent {
  /** The published name while queries can see it, else a private one. */
  name: string;
  rows: number;
  /** Accounted bytes of each copied column. */
  columnBytes: ReadonlyMap<string, number>;
  /** Set while it is retained: proof of the source's state that it shows. */
  freshness: { stamp: string; readonly fingerprint: string | undefined } | undefined;
  indexes: SnapshotIndex[];
  analyzed: boolean;
  /** How many queries it served after it was copied. */
  reuses: number;
  usedAt: number;
}

export function qualified(name: string): string {
  return `${SNAPSHOT_SCHEMA}.${quoteName(name)}`;
}

export function hasColumns(content: SnapshotContent, columns: Iterable<string>): boolean {
  return [...columns].every((column) => content.columns.includes(column));
}

/** The copied column that is the snapshot's `INTEGER PRIMARY KEY`, if any. */
export function integerKeyOf({ live, columns }: SnapshotContent): string | undefined {
  return columns.find((column) => column === live.integerKey);
}

/** A name for a table's rowid that none of its columns has taken. */
export function rowidName(columns: readonly { readonly name: string }[]): string | undefined {
  const taken = new Set(columns.map(({ name }) => foldName(name)));
  return ROWID_NAMES.find((name) => !taken.has(name));
}

/**
 * The table has all of the published columns, because `*` and `NATURAL` depend on them. Those not
 * copied are generated NULLs, which take no room. Copied ones compare as they do in the source.
 */
export function createTableSql(name: string, content: SnapshotContent): string {
  const copied = new Set(content.columns);
  const key = integerKeyOf(content);
  const definitions = content.table.columns.map((column, index) => {
    const quoted = quoteName(column.name);
    const live = content.live.columns.get(column.name);
    if (column.name === key) return `${quoted} INTEGER PRIMARY KEY`;
    const definition = live ? `${quoted} ${live.affinity} COLLATE ${live.collation}` : quoted;
    // SQLite wants one stored column, and a copy of the row count alone needs one to fill.
    const stored = copied.size === 0 ? index === 0 : copied.has(column.name);
    return stored ? definition : `${definition} AS (NULL)`;
  });
  return `CREATE TABLE ${qualified(name)} (${definitions.join(", ")})`;
}
