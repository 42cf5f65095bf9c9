import { limitExceeded, WeirError } from "../errors.ts";
import type { CopyBudget, CopyUsage } from "./source-reader.ts";

/** Every copied cell accounts for at least this much, and so does a row with no copied cell. */
export const MINIMUM_CELL_BYTES = 8;

export function accountedBytes({ rows, columnBytes }: CopyUsage): number {
  if (columnBytes.length === 0) return rows * MINIMUM_CELL_BYTES;
  return columnBytes.reduce((sum, bytes) => sum + bytes, 0);
}

const NARROW =
  "Compare columns of the table directly with constants in WHERE, so that fewer rows are read; LIMIT does not reduce them.";

export function tooManyRows(table: string): WeirError {
  return limitExceeded(
    "source_read/source_rows",
    `The query needs too many source rows, reached while reading ${table}. ${NARROW}`,
  );
}

export function tooManyBytes(table: string): WeirError {
  return limitExceeded(
    "source_read/source_bytes",
    `The query needs too much source data, reached while reading ${table}. Use fewer columns. ${NARROW}`,
  );
}

export function cellTooLarge(table: string, column: string): WeirError {
  return limitExceeded(
    "source_read/source_cell_bytes",
    `A value of ${table}.${column} is too large to copy. Leave out the column, or filter out the row.`,
  );
}

/** Throws the limit that a table's rows break, if any. */
export function requireWithin(budget: CopyBudget, table: string, usage: CopyUsage): void {
  if (usage.rows > budget.rows) throw tooManyRows(table);
  if (accountedBytes(usage) > budget.bytes) throw tooManyBytes(table);
}

/** The least that a table must have held to fail with `error`, if that is a source limit. */
export function usageThatBreaks(budget: CopyBudget, error: unknown) {
  switch (error instanceof WeirError ? error.detail : undefined) {
    case "source_read/source_rows":
      return { rows: budget.rows + 1, bytes: (budget.rows + 1) * MINIMUM_CELL_BYTES };
    case "source_read/source_bytes":
      return { rows: 1, bytes: budget.bytes + 1 };
    case "source_read/source_cell_bytes":
      return { rows: 1, bytes: budget.cellBytes + 1 };
    default:
      return undefined;
  }
}
