import type { SqlValue } from "../values/typed-value.ts";
import type { RowFilter } from "./row-filter.ts";

export interface StateRowsRequest {
  /** A published table of the state store. */
  readonly table: string;
  readonly columns: readonly string[];
  /**
   * To be applied exactly. It holds no `like`, compares INTEGER columns only with integers, and
   * tests TEXT columns only for equality with text that has no NUL.
   */
  readonly filter: RowFilter;
  /** Stop after this many rows. */
  readonly maxRows: number;
}

/** One consistent view of the evidence and audit tables, fenced to the deployment's tenant. */
export interface StateTablesRead {
  /** Rows in batches of bounded size. With no columns, each row is empty. */
  rows(request: StateRowsRequest): AsyncIterable<readonly (readonly SqlValue[])[]>;
  end(): Promise<void>;
}

/** Brings the named tables up to date, then opens a view of them. */
export type StateTables = (
  tables: readonly string[],
  signal: AbortSignal,
) => Promise<StateTablesRead>;
