import type { Condition } from "../planner/plan.ts";
import type { SqlValue } from "../values/typed-value.ts";

/**
 * A filter whose operands have been evaluated, with the column's affinity already applied: the
 * text `'5'` arrives as `5n` for an INTEGER column, and `5` as `"5"` for a TEXT one. No operand is
 * NULL, and no `in` list is empty. Columns go by their published names.
 */
export type RowFilter = Condition<SqlValue>;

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
    case "in":
      return `${columnSql(filter.column)} IN (${filter.operands.map(bind).join(", ")})`;
    case "like":
      return `${columnSql(filter.column)} LIKE ${bind(filter.operand)}`;
    case "null":
      return `${columnSql(filter.column)} IS NULL`;
    case "not_null":
      return `${columnSql(filter.column)} IS NOT NULL`;
  }
}
