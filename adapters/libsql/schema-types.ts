import { STORAGE_CLASSES, type StorageClass } from "../../src/catalog/catalog.ts";
import type { SourceColumn } from "../../src/catalog/source-schema.ts";
import { quoteName } from "../../src/values/text.ts";
import type { SchemaFile } from "./schema-file.ts";

export type ColumnType = Pick<SourceColumn, "type" | "typeIsGuess" | "unit">;

const SAMPLE_ROWS = 100;

/** SQLite's rules of affinity in their order, and then names that leave little doubt. */
const DECLARED: readonly (readonly [RegExp, ColumnType])[] = [
  [/INT/i, { type: "INTEGER" }],
  [/CHAR|CLOB|TEXT/i, { type: "TEXT" }],
  [/BLOB/i, { type: "BLOB" }],
  [/REAL|FLOA|DOUB/i, { type: "REAL" }],
  [/^(NUMERIC|DECIMAL|MONEY)/i, { type: "REAL", typeIsGuess: true }],
];

const TIME_UNITS: readonly (readonly [RegExp, string])[] = [
  [/(UNIX|EPOCH).*(NS|NANO\w*)\b/i, "unix_nanoseconds"],
  [/(UNIX|EPOCH).*(US|MICRO\w*)\b/i, "unix_microseconds"],
  [/(UNIX|EPOCH).*(MS|MILLI\w*)\b/i, "unix_milliseconds"],
  [/UNIX|EPOCH/i, "unix_seconds"],
];

/** What a declared type settles. Undefined for one such as `DATETIME`, which may hold anything. */
export function declaredType(declared: string): ColumnType | undefined {
  const unit = TIME_UNITS.find(([pattern]) => pattern.test(declared))?.[1];
  if (unit) return { type: "INTEGER", unit };
  return DECLARED.find(([pattern]) => pattern.test(declared))?.[1];
}

/** The type of a column that has no rows to go by. */
export function assumedType(declared: string): ColumnType {
  return { type: /^(BOOL|BIT)/i.test(declared) ? "INTEGER" : "TEXT", typeIsGuess: true };
}

/** The storage class of a stored column's first values. No value leaves SQLite. */
export function sampledType(file: SchemaFile, table: string, column: string) {
  const found = file
    .rows(
      `SELECT DISTINCT * FROM (
         SELECT upper(typeof(${quoteName(column)})) FROM src.${quoteName(table)} LIMIT ${SAMPLE_ROWS}
       )`,
    )
    .flat();
  // In a mixed column, the widest class wins: text over reals over integers.
  const type: StorageClass | undefined = STORAGE_CLASSES.findLast((name) => found.includes(name));
  return type && ({ type, typeIsGuess: true } satisfies ColumnType);
}
