import type { Comparison, Condition, Constant } from "../planner/plan.ts";
import { EVERY_ROW, TESTED_COLUMN } from "../planner/plan.ts";
import type { Location } from "./dataset.ts";
import { columnSql } from "./value-sql.ts";

const PARAMETER = /:[a-z]+\d+/g;

/** A test of one table's rows, both as SQL and as what its source can be asked to apply. */
export interface Predicate {
  readonly sql: string;
  /** Keeps at least the rows that `sql` does. */
  readonly condition: Condition<Constant>;
  /** Whether `condition` keeps no others. */
  readonly exact: boolean;
}

/** What a predicate tests. `column` is set if `sql` is that column and nothing more. */
export interface Subject {
  readonly sql: string;
  readonly column?: string | undefined;
}

/** A test that only the engine can apply. */
export function computed(sql: string): Predicate {
  return { sql, condition: EVERY_ROW, exact: false };
}

/**
 * The condition that keeps exactly a predicate's rows. Where that is an expression, a source that
 * cannot apply it is still narrowed by the rest.
 */
export function exactCondition(predicate: Predicate, tested: Location): Condition<Constant> {
  const { condition, exact } = predicate;
  if (exact) return condition;
  const template = predicate.sql.replaceAll(columnSql(tested), TESTED_COLUMN);
  const expression = {
    kind: "expression",
    column: tested.column.name,
    sql: template.replace(PARAMETER, "?"),
    operands: template.match(PARAMETER) ?? [],
  } as const;
  return { kind: "and", terms: [condition, expression] };
}

export function compare(subject: Subject, op: Comparison, operand: Constant): Predicate {
  return on(subject, `${op} ${operand}`, (column) => ({ kind: "compare", column, op, operand }));
}

export function among(subject: Subject, operands: readonly Constant[]): Predicate {
  return on(subject, `IN (${operands.join(", ")})`, (column) => ({ kind: "in", column, operands }));
}

export function notAmong(subject: Subject, operands: readonly Constant[]): Predicate {
  return on(subject, `NOT IN (${operands.join(", ")})`, (column) => ({
    kind: "and",
    terms: operands.map((operand) => ({ kind: "compare", column, op: "<>", operand })),
  }));
}

export function like(subject: Subject, operand: Constant): Predicate {
  return on(subject, `LIKE ${operand}`, (column) => ({ kind: "like", column, operand }));
}

export function hasText(
  subject: Subject,
  kind: "contains" | "starts_with",
  operand: Constant,
): Predicate {
  const sql = `instr(${subject.sql}, ${operand}) ${kind === "contains" ? "> 0" : "= 1"}`;
  if (subject.column === undefined) return computed(sql);
  return { sql, condition: { kind, column: subject.column, operand }, exact: true };
}

export function nullness(subject: Subject, kind: "null" | "not_null"): Predicate {
  return on(subject, kind === "null" ? "IS NULL" : "IS NOT NULL", (column) => ({ kind, column }));
}

export function joinedBy(kind: "and" | "or", terms: readonly Predicate[]): Predicate {
  return {
    sql: `(${terms.map(({ sql }) => sql).join(` ${kind.toUpperCase()} `)})`,
    condition: { kind, terms: terms.map(({ condition }) => condition) },
    exact: terms.every(({ exact }) => exact),
  };
}

function on(subject: Subject, test: string, condition: (column: string) => Condition<Constant>) {
  const sql = `${subject.sql} ${test}`;
  if (subject.column === undefined) return computed(sql);
  return { sql, condition: condition(subject.column), exact: true };
}
