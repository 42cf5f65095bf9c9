import type { SqlValue } from "../values/typed-value.ts";
import type { Connection } from "./connection.ts";
import { MINIMUM_CELL_BYTES } from "./source-limits.ts";
import type { Affinity, CopyUsage } from "./source-reader.ts";

export interface MeasuredColumn {
  readonly sql: string;
  /** Undefined if no value can be longer than the minimum, so that it need not be read. */
  readonly affinity: Affinity | undefined;
}

export interface Measurement extends CopyUsage {
  /** For each column, the size of its longest value, or 0 if none is above the minimum. */
  readonly longestCells: readonly number[];
}

export interface Population {
  /** A table or a parenthesised `SELECT`. */
  readonly from: string;
  readonly bindings?: readonly SqlValue[];
  /** If the number of rows is known, the scan can skip those that hold only short values. */
  readonly rows?: number;
}

/** Accounts for rows that are already in SQLite, in one scan at most. */
export function measure(
  connection: Connection,
  population: Population,
  columns: readonly MeasuredColumn[],
): Measurement {
  const totals = { rows: population.rows ?? 0, excess: [] as number[], longest: [] as number[] };
  // A statement returns at most 2,000 columns, and an expression is at most 1,000 deep.
  for (let start = 0; start === 0 || start < columns.length; start += 500) {
    const part = scan(connection, population, columns.slice(start, start + 500));
    totals.rows = part.rows;
    totals.excess.push(...part.excess);
    totals.longest.push(...part.longest);
  }
  return {
    rows: totals.rows,
    columnBytes: totals.excess.map((excess) => totals.rows * MINIMUM_CELL_BYTES + excess),
    longestCells: totals.longest,
  };
}

function scan(connection: Connection, population: Population, columns: readonly MeasuredColumn[]) {
  const { from, bindings, rows } = population;
  const read = columns.filter(({ affinity }) => affinity !== undefined);
  let sums: readonly SqlValue[] = [];
  if (rows === undefined || (rows > 0 && read.length > 0)) {
    const aggregates = read.flatMap((column) => [
      `sum(octet_length(${column.sql}) - ${MINIMUM_CELL_BYTES}) FILTER (WHERE ${isLong(column)})`,
      `max(octet_length(${column.sql})) FILTER (WHERE ${isLong(column)})`,
    ]);
    const where = rows === undefined ? "" : `WHERE ${read.map(isLong).join(" OR ")}`;
    const sql = `SELECT ${["count(*)", ...aggregates].join(", ")} FROM ${from} ${where}`;
    sums = connection.prepare(sql).rows(bindings)[0] ?? [];
  }
  const figure = (column: MeasuredColumn, offset: number) =>
    column.affinity === undefined ? 0 : Number(sums[1 + 2 * read.indexOf(column) + offset] ?? 0);
  return {
    rows: rows ?? Number(sums[0]),
    excess: columns.map((column) => figure(column, 0)),
    longest: columns.map((column) => figure(column, 1)),
  };
}

function isLong({ sql, affinity }: MeasuredColumn): string {
  const long = `octet_length(${sql}) > ${MINIMUM_CELL_BYTES}`;
  // Only text and blobs sort after '', and asking is far cheaper than formatting a number.
  return affinity === "TEXT" ? long : `(+${sql} >= '' AND ${long})`;
}
