import type { SqlValue } from "../values/typed-value.ts";
import { type Connection, readValue } from "./connection.ts";
import { MINIMUM_CELL_BYTES } from "./source-limits.ts";
import type { Affinity, CopyUsage } from "./source-reader.ts";

export interface MeasuredColumn {
  readonly sql: string;
  /** Undefined if no value can be longer than the minimum, so that it need not be read. */
  readonly affinity: Affinity | undefined;
}

export interface Population {
  /** A table or a parenthesised `SELECT`. */
  readonly from: string;
  readonly bindings?: readonly SqlValue[];
  /** If known. */
  readonly rows?: number;
}

/** Accounts for rows that are already in SQLite, in one scan at most. */
export function measure(
  connection: Connection,
  { from, bindings, rows: knownRows }: Population,
  columns: readonly MeasuredColumn[],
): CopyUsage {
  const read = columns.filter(({ affinity }) => affinity !== undefined);
  const aggregates = read.map(
    (column) =>
      `sum(octet_length(${column.sql}) - ${MINIMUM_CELL_BYTES}) FILTER (WHERE ${isLong(column)})`,
  );
  if (knownRows === undefined) aggregates.push("count(*)");
  const needsScan = aggregates.length > 0 && knownRows !== 0;
  const sql = `SELECT ${aggregates.join(", ")} FROM ${from}`;
  const sums = (needsScan ? connection.prepare(sql).rows(bindings)[0] : undefined) ?? [];
  const rows = knownRows ?? Number(sums.at(-1));
  const excess = new Map(read.map((column, index) => [column, Number(sums[index] ?? 0)]));
  const columnBytes = columns.map((it) => rows * MINIMUM_CELL_BYTES + (excess.get(it) ?? 0));
  return { rows, columnBytes };
}

/**
 * The position of a column that has a value over `cellBytes`, or -1. Only one with that many bytes
 * to spare in `usage` is scanned again.
 */
export function findOversized(
  connection: Connection,
  { from, bindings }: Population,
  columns: readonly MeasuredColumn[],
  { rows, columnBytes }: CopyUsage,
  cellBytes: number,
): number {
  return columns.findIndex((column, index) => {
    const longestPossible = (columnBytes[index] ?? 0) - (rows - 1) * MINIMUM_CELL_BYTES;
    const sql = `SELECT 1 FROM ${from} WHERE ${isLong(column, cellBytes)} LIMIT 1`;
    return longestPossible > cellBytes && readValue(connection, sql, bindings) !== undefined;
  });
}

function isLong({ sql, affinity }: MeasuredColumn, bytes = MINIMUM_CELL_BYTES): string {
  const long = `octet_length(${sql}) > ${bytes}`;
  // Only text and blobs sort after '', and asking is far cheaper than formatting a number.
  return affinity === "TEXT" ? long : `(+${sql} >= '' AND ${long})`;
}
