import type { StorageClass } from "../../src/catalog/catalog.ts";
import type { NativeKind } from "../../src/planner/plan.ts";
import type { NativeColumn } from "./column-catalog.ts";
import type { WireFormat } from "./copy-decoder.ts";

/** How the values of one PostgreSQL type appear in a snapshot. */
export interface TypeMapping {
  readonly storage: StorageClass;
  readonly format: WireFormat;
  /** The expression to copy, which has that format. It is NULL exactly where the column is. */
  readonly select: (column: string) => string;
  /** The mapping in words, for the catalog. Absent where a value stays what it was. */
  readonly unit?: string;
  readonly nocase?: boolean;
  readonly nativeKind?: NativeKind;
}

/** A published column of a live relation. */
export interface MappedColumn {
  /** Its quoted name in the source. */
  readonly sql: string;
  readonly native: NativeColumn;
  readonly mapping: TypeMapping;
  /** Whether some index starts with it. */
  readonly indexed: boolean;
}

const itself = (column: string) => column;
const cast = (type: string) => (column: string) => `${column}::${type}`;

function mapping(
  storage: StorageClass,
  format: WireFormat,
  rest: Partial<TypeMapping> = {},
): TypeMapping {
  return { storage, format, select: itself, ...rest };
}

const text = (unit: string, select = cast("text")) => mapping("TEXT", "text", { unit, select });

// The semantic layer knows `utc_text` and `calendar_date` as a unit's first word.
const TIMESTAMP_TEXT = "utc_text YYYY-MM-DD HH:MM:SS[.ffffff]";
const JSON_TEXT = text("JSON text");

const MAPPING_OF_TYPE = new Map<string, TypeMapping>(
  Object.entries({
    int2: mapping("INTEGER", "int2"),
    int4: mapping("INTEGER", "int4"),
    int8: mapping("INTEGER", "int8"),
    oid: mapping("INTEGER", "int8", { select: cast("int8") }),
    bool: mapping("INTEGER", "bool", { unit: "boolean: 0 or 1", nativeKind: "boolean" }),
    float4: mapping("REAL", "float4", { unit: "single-precision float, widened; NaN is NULL" }),
    float8: mapping("REAL", "float8", { unit: "double-precision float; NaN is NULL" }),
    numeric: mapping("REAL", "numeric", { unit: "decimal, as the nearest double; NaN is NULL" }),
    money: mapping("REAL", "numeric", {
      unit: "money, as the nearest double",
      select: cast("numeric"),
    }),
    interval: mapping("REAL", "float8", {
      unit: "interval, in seconds (a month is 30 days, a year 365.25)",
      select: (column) => `extract(epoch FROM ${column})::float8`,
    }),
    timestamp: mapping("TEXT", "timestamp", {
      unit: `${TIMESTAMP_TEXT}, as stored: the source gives no time zone`,
      nativeKind: "timestamp",
    }),
    timestamptz: mapping("TEXT", "timestamp", {
      unit: `${TIMESTAMP_TEXT}, in UTC`,
      nativeKind: "timestamp",
    }),
    date: mapping("TEXT", "date", { unit: "calendar_date YYYY-MM-DD", nativeKind: "date" }),
    time: text("time of day, as ISO text HH:MM:SS[.ffffff]"),
    bytea: mapping("BLOB", "bytea", { unit: "bytes" }),
    array: text("array, as JSON text", (column) => `to_json(${column})::text`),
    json: JSON_TEXT,
    jsonb: JSON_TEXT,
    text: mapping("TEXT", "text"),
    varchar: mapping("TEXT", "text"),
    bpchar: text("fixed-width text, padding trimmed"),
    uuid: mapping("TEXT", "uuid", {
      unit: "uuid, as hyphenated text; compared without case",
      nocase: true,
    }),
    citext: { ...text("text, compared without the case of ASCII letters"), nocase: true },
    // An enum's binary form is its label.
    enum: mapping("TEXT", "text", { unit: "enum label; sorts as text" }),
  }),
);

const WHOLE_NUMERIC = mapping("INTEGER", "wholeNumeric", { unit: "whole number; NaN is NULL" });
const LONG_NUMERIC = text("whole number too long for INTEGER, as decimal text");
const MAX_INTEGER_DIGITS = 18;

/** `concat` prints as `psql` does, which a cast need not; `IS NULL` would look inside a composite. */
const textForm = (column: string) => `CASE num_nulls(${column}) WHEN 0 THEN concat(${column}) END`;

/** The mapping of a column. Publishing it as `TEXT` replaces a number or blob by its exact text. */
export function typeMapping(column: NativeColumn, published?: StorageClass): TypeMapping {
  const natural = naturalMapping(column);
  if (published !== "TEXT" || natural.storage === "TEXT") return natural;
  return text("PostgreSQL's text form", cast(column.type === "money" ? "numeric::text" : "text"));
}

function naturalMapping({ type, modifier, declared }: NativeColumn): TypeMapping {
  // A numeric's modifier is 4 more than its precision in the high half and its scale in the low.
  if (type === "numeric" && modifier >= 4 && ((modifier - 4) & 0xffff) === 0) {
    return (modifier - 4) >> 16 <= MAX_INTEGER_DIGITS ? WHOLE_NUMERIC : LONG_NUMERIC;
  }
  return MAPPING_OF_TYPE.get(type) ?? text(`${declared}, in PostgreSQL's text form`, textForm);
}
