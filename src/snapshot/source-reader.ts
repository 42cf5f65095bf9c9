import type { CatalogTable } from "../catalog/catalog.ts";
import type { NativeKind } from "../planner/plan.ts";
import type { Connection } from "./connection.ts";
import type { RowFilter } from "./row-filter.ts";

export type Affinity = "INTEGER" | "REAL" | "NUMERIC" | "TEXT" | "BLOB";
export type Collation = "BINARY" | "NOCASE" | "RTRIM";

/** How a published column behaves in the live source. */
export interface LiveColumn {
  readonly affinity: Affinity;
  readonly collation: Collation;
  /** Set if a SQLite view computes it, so that it really has no affinity, not even `BLOB`. */
  readonly computed?: boolean | undefined;
  readonly nativeKind?: NativeKind | undefined;
}

/** A published table as it is in the live source. Columns go by their published names. */
export interface LiveTable {
  /** A published column that has left the source, or cannot be read, is absent. */
  readonly columns: ReadonlyMap<string, LiveColumn>;
  /** A column whose values are certain to be distinct integers and never NULL. */
  readonly integerKey?: string | undefined;
  /** The leading published columns of each index that the source can search. */
  readonly indexes: readonly (readonly string[])[];
  /** A cheap guess. Undefined if there is none, as for a view. */
  readonly estimatedRows?: number | undefined;
  /** Whether its rows depend on nothing but stored data: not so for a view or under row security. */
  readonly retainable: boolean;
}

/** What a copy may still take. */
export interface CopyBudget {
  readonly rows: number;
  readonly bytes: number;
  readonly cellBytes: number;
}

export interface CopyRequest {
  readonly table: CatalogTable;
  /** Published names. With none, the copy still keeps the number of rows. */
  readonly columns: readonly string[];
  /** What `pushable` returned. It may test columns that are not copied. */
  readonly filter: RowFilter;
  /** An empty table with every published column, as a quoted and qualified name on `connection`. */
  readonly target: string;
  readonly connection: Connection;
  readonly budget: CopyBudget;
  /**
   * Set for work done while idle. The copy awaits it at least every 20 ms of its own work, with no
   * libSQL transaction or statement open, and gives up if it rejects. Other reads run meanwhile.
   */
  readonly pause?: (() => Promise<void>) | undefined;
}

export interface CopyUsage {
  readonly rows: number;
  /** For each requested column: 8 for a number or NULL, else the value's size but at least 8. */
  readonly columnBytes: readonly number[];
}

/** One consistent view of a store. */
export interface SourceRead {
  /** The {@link SourceReader.stamp} of exactly this view, if it can be proved. */
  readonly stamp: string | undefined;
  /** Undefined if the table has left the source. */
  describe(table: CatalogTable): LiveTable | undefined;
  /**
   * The part of `filter` that `copy` can apply and still keep every row that SQLite would match.
   * It is the same object if that is all of it.
   */
  pushable(table: CatalogTable, filter: RowFilter): RowFilter;
  /** Rejects with `limit_exceeded` soon after it passes the budget. */
  copy(request: CopyRequest): Promise<CopyUsage>;
  /** Where the stamp moves with unrelated writes: a token for one table's rows, at a scan's cost. */
  fingerprint?(table: CatalogTable): Promise<string>;
  /** Never rejects. */
  end(): Promise<void>;
}

export interface ReadOptions {
  /** Aborting it stops the work in the source, and rejects whatever is pending. */
  readonly signal: AbortSignal;
  /** After this long the source may stop the read by itself. */
  readonly timeoutMs: number;
  /** Whether its copies will have a `pause`. Such a read must not hold up the source's writers. */
  readonly idle?: boolean | undefined;
  /** Set after a try that ran out of room: a reader that checks sizes after a copy does so before. */
  readonly measureFirst?: boolean | undefined;
}

/**
 * Port: a store that snapshots are copied from. A failure of the store rejects with
 * `source_unavailable`; a `SqlFault` from the request's `connection` passes through.
 */
export interface SourceReader {
  /** A cheap token that is equal twice only if neither data nor schema changed in between. */
  stamp(options: ReadOptions): Promise<string | undefined>;
  /** At most two reads are open at once: one for a query, and one for idle work. */
  begin(tables: readonly CatalogTable[], options: ReadOptions): Promise<SourceRead>;
  close(): Promise<void>;
}
