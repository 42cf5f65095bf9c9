import { type Condition, TESTED_COLUMN } from "../planner/plan.ts";
import type { SqlValue } from "../values/typed-value.ts";

/**
 * A filter whose operands have been evaluated, with the column's affinity already applied: the
 * text `'5'` arrives as `5n` for an INTEGER column, and `5` as `"5"` for a TEXT one. No operand is
 * NULL, and no `in` list is empty. Columns go by their published names.
 */
export type RowFilter = Condition<SqlValue>;

/** The longest `IN` list that has a parameter for each value. A longer one is {@link isPackable}. */
export const LONGEST_LIST = 5000;

/** Whether a value comes back unchanged from a JSON array, which is one parameter at any length. */
export function isPackable(value: SqlValue): boolean {
  return typeof value === "bigint" || (typeof value === "string" && !value.includes("\0"));
}

export function keepsEveryRow(filter: RowFilter): boolean {
  return filter.kind === "and" && filter.terms.length === 0;
}

/** Joins terms, flattening and simplifying so that "every row" has one spelling. */
export function combine(kind: "and" | "or", terms: readonly RowFilter[]): RowFilter {
  const flat = terms.flatMap((term) => (term.kind === kind ? term.terms : [term]));
  const opposite = kind === "and" ? "or" : "and";
  const decisive = flat.find((term) => term.kind === opposite && term.terms.length === 0);
  return decisive ?? (flat.length === 1 && flat[0] ? flat[0] : { kind, terms: flat });
}

/** A single test of one column. */
export type RowTest = Exclude<RowFilter, { kind: "and" | "or" }>;

/** Widens a filter to the tests that `applies` accepts. Returns the same object if it accepts all. */
export function keepTests(filter: RowFilter, applies: (test: RowTest) => boolean): RowFilter {
  if (!("terms" in filter)) return applies(filter) ? filter : combine("and", []);
  const terms = filter.terms.map((term) => keepTests(term, applies));
  return terms.every((term, index) => term === filter.terms[index])
    ? filter
    : combine(filter.kind, terms);
}

export function testedColumns(filter: RowFilter): string[] {
  return "terms" in filter ? filter.terms.flatMap(testedColumns) : [filter.column];
}

/** Writes a filter as SQL with `?` placeholders, and appends their values to `bindings`. */
export function renderFilter(
  filter: RowFilter,
  columnSql: (column: string) => string,
  bindings: SqlValue[],
): string {
  const bind = (value: SqlValue) => {
    bindings.push(value);
    return "?";
  };
  switch (filter.kind) {
    case "and":
    case "or": {
      const terms = filter.terms.map((term) => renderFilter(term, columnSql, bindings));
      if (terms.length === 0) return filter.kind === "and" ? "1 = 1" : "1 = 0";
      return `(${terms.join(` ${filter.kind.toUpperCase()} `)})`;
    }
    case "compare":
      return `${columnSql(filter.column)} ${filter.op} ${bind(filter.operand)}`;
    case "in": {
      const { column, operands } = filter;
      // `+` leaves the values without an affinity, as those of a list are.
      const list =
        operands.length > LONGEST_LIST
          ? `SELECT +value FROM json_each(${bind(pack(operands))})`
          : operands.map(bind).join(", ");
      return `${columnSql(column)} IN (${list})`;
    }
    case "like":
      return `${columnSql(filter.column)} LIKE ${bind(filter.operand)}`;
    case "contains":
      return `instr(${columnSql(filter.column)}, ${bind(filter.operand)}) > 0`;
    case "starts_with":
      return `instr(${columnSql(filter.column)}, ${bind(filter.operand)}) = 1`;
    case "expression":
      bindings.push(...filter.operands);
      return `(${filter.sql.replaceAll(TESTED_COLUMN, () => columnSql(filter.column))})`;
    case "null":
      return `${columnSql(filter.column)} IS NULL`;
    case "not_null":
      return `${columnSql(filter.column)} IS NOT NULL`;
  }
}

function pack(values: readonly SqlValue[]): string {
  return `[${values.map((value) => (typeof value === "string" ? JSON.stringify(value) : value))}]`;
}
