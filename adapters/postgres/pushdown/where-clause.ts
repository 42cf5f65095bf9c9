import { Buffer } from "node:buffer";
import {
  combine,
  keepTests,
  type RowFilter,
  type RowTest,
  testedColumns,
} from "../../../src/snapshot/row-filter.ts";
import type { SqlValue } from "../../../src/values/typed-value.ts";
import type { WireFormat } from "../copy-decoder.ts";
import type { MappedColumn } from "../type-mapping.ts";
import { calendarConditions, ordinaryYears } from "./calendar-conditions.ts";
import {
  allOf,
  anyOf,
  type ColumnConditions,
  FALSE,
  holds,
  inList,
  TRUE,
} from "./column-conditions.ts";
import {
  booleanConditions,
  decimalConditions,
  floatConditions,
  integerConditions,
} from "./number-conditions.ts";
import { type TextTraits, textConditions } from "./text-conditions.ts";

/** A table's readable columns by their published names, and the traits of its database. */
export interface FilterScope {
  readonly columns: ReadonlyMap<string, MappedColumn>;
  readonly traits: TextTraits;
}

/** The part of a filter that {@link whereClause} can write. */
export function pushableFilter(filter: RowFilter, scope: FilterScope): RowFilter {
  return keepTests(filter, (test) => testSql(test, scope, "as_text") !== undefined);
}

/**
 * A PostgreSQL condition that holds for exactly the rows that pass a pushable filter in SQLite, in
 * forms that the source's indexes serve.
 */
export function whereClause(filter: RowFilter, scope: FilterScope): string {
  const calendar = soleCalendarColumn(filter, scope);
  if (calendar) {
    // Infinite, BC and five-digit years sort apart from their text, so they are tested as text.
    const { inside, outside } = ordinaryYears(calendar.sql);
    return anyOf(
      allOf(conditionSql(filter, scope, "as_calendar"), inside),
      allOf(outside, conditionSql(filter, scope, "as_text")),
    );
  }
  if (!("terms" in filter)) return conditionSql(filter, scope, "as_text");

  // Both ends of a range must stay together, or neither half of an index is ruled out.
  const groups = new Map<object, RowFilter[]>();
  for (const term of filter.terms) {
    const key = soleCalendarColumn(term, scope) ?? term;
    groups.set(key, [...(groups.get(key) ?? []), term]);
  }
  const terms = [...groups.values()].map((group) =>
    whereClause(combine(filter.kind, group), scope),
  );
  return JOIN[filter.kind](...terms);
}

const JOIN = { and: allOf, or: anyOf };

/** How the dates and timestamps of a condition are compared. */
type Reading = "as_text" | "as_calendar";

/** The date or timestamp column whose values are all that a filter compares, if there is one. */
function soleCalendarColumn(filter: RowFilter, scope: FilterScope): MappedColumn | undefined {
  const [name, ...others] = new Set(testedColumns(filter));
  const column = name === undefined || others.length > 0 ? undefined : scope.columns.get(name);
  const format = column?.mapping.format;
  return (format === "date" || format === "timestamp") && rejectsNull(filter) ? column : undefined;
}

function rejectsNull(filter: RowFilter): boolean {
  if (!("terms" in filter)) return filter.kind !== "null" && filter.kind !== "not_null";
  return filter.terms.length > 0 && filter.terms.every(rejectsNull);
}

function conditionSql(filter: RowFilter, scope: FilterScope, reading: Reading): string {
  if ("terms" in filter) {
    return JOIN[filter.kind](...filter.terms.map((term) => conditionSql(term, scope, reading)));
  }
  const sql = testSql(filter, scope, reading);
  if (sql === undefined) throw new RangeError("the filter is not pushable");
  return sql;
}

/** The formats that have a NaN, which PostgreSQL sorts above every number and SQLite makes NULL. */
const HAS_NAN = new Set<WireFormat>(["float4", "float8", "numeric", "wholeNumeric"]);

function testSql(test: RowTest, scope: FilterScope, reading: Reading): string | undefined {
  const column = scope.columns.get(test.column);
  if (!column) return undefined;
  const { sql, mapping, native } = column;
  const value = mapping.select(sql);
  const hasNaN = HAS_NAN.has(mapping.format);
  // On a composite, `IS NULL` asks about its fields.
  const nullable = native.type === "other" ? value : sql;
  const notNull = hasNaN ? `${value} <> 'NaN'` : `${nullable} IS NOT NULL`;
  if (test.kind === "not_null") return notNull;
  if (test.kind === "null")
    return anyOf(`${nullable} IS NULL`, hasNaN ? `${value} = 'NaN'` : FALSE);

  if (test.kind === "compare") {
    // Values of different storage classes compare by class alone.
    const sign = CLASS_RANK[mapping.storage] - classRank(test.operand);
    if (sign !== 0) return holds(test.op, sign) ? notNull : FALSE;
  }
  const condition = valueSql(test, column, scope.traits, reading);
  const passesNaN = hasNaN && test.kind === "compare" && test.op.includes(">");
  return condition && allOf(condition, passesNaN ? notNull : TRUE);
}

const CLASS_RANK = { INTEGER: 0, REAL: 0, TEXT: 1, BLOB: 2 };

function classRank(operand: SqlValue): number {
  if (isNumber(operand)) return CLASS_RANK.REAL;
  return isText(operand) ? CLASS_RANK.TEXT : CLASS_RANK.BLOB;
}

const isNumber = (operand: SqlValue) => typeof operand === "bigint" || typeof operand === "number";
const isText = (operand: SqlValue) => typeof operand === "string";
const isBlob = (operand: SqlValue) => operand instanceof Uint8Array;

function valueSql(test: RowTest, column: MappedColumn, traits: TextTraits, reading: Reading) {
  const { format, select } = column.mapping;
  const value = select(column.sql);
  switch (format) {
    case "bool":
      return apply(test, booleanConditions(value), isNumber);
    case "int2":
    case "int4":
    case "int8":
    case "wholeNumeric":
      return apply(test, integerConditions(value), isNumber);
    case "float4":
    case "float8":
      return apply(test, floatConditions(value), isNumber);
    case "numeric":
      return apply(test, decimalConditions(value), isNumber);
    case "bytea":
      return apply(test, blobConditions(value), isBlob);
    case "text":
    case "uuid":
      return apply(test, textConditions(column, traits), isText);
    case "date":
    case "timestamp": {
      const asText = textConditions(column, traits);
      const conditions = reading === "as_text" ? asText : calendarConditions(value, format, asText);
      return apply(test, conditions, isText);
    }
  }
}

function apply<Operand extends SqlValue>(
  test: RowTest,
  conditions: ColumnConditions<Operand>,
  accepts: (operand: SqlValue) => operand is Operand,
): string | undefined {
  switch (test.kind) {
    case "compare":
      return accepts(test.operand) ? conditions.compare(test.op, test.operand) : undefined;
    case "in": {
      const operands = test.operands.filter(accepts);
      return operands.length > 0 ? conditions.oneOf(operands) : FALSE;
    }
    case "like":
      return isText(test.operand) ? conditions.like?.(test.operand) : undefined;
    case "contains":
    case "starts_with":
      return isText(test.operand) ? conditions.find?.(test.kind, test.operand) : undefined;
    default:
      return undefined;
  }
}

function blobConditions(column: string): ColumnConditions<Uint8Array> {
  const literal = (bytes: Uint8Array) => `decode('${Buffer.from(bytes).toString("hex")}', 'hex')`;
  return {
    compare: (op, operand) => `${column} ${op} ${literal(operand)}`,
    oneOf: (operands) => inList(column, operands.map(literal)),
  };
}
