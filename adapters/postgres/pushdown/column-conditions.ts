import type { Comparison } from "../../../src/planner/plan.ts";

/**
 * Writes PostgreSQL conditions that hold for exactly the rows whose snapshot value passes a test in
 * SQLite. Each method returns undefined if it knows no such condition.
 */
export interface ColumnConditions<Operand> {
  compare(op: Comparison, operand: Operand): string | undefined;
  oneOf(operands: readonly Operand[]): string | undefined;
  like?(pattern: string): string | undefined;
  find?(kind: "contains" | "starts_with", text: string): string | undefined;
}

export const TRUE = "true";
export const FALSE = "false";

export function allOf(...terms: readonly string[]): string {
  return join("AND", TRUE, terms);
}

export function anyOf(...terms: readonly string[]): string {
  return join("OR", FALSE, terms);
}

function join(operator: string, neutral: string, terms: readonly string[]): string {
  const kept = terms.filter((term) => term !== neutral);
  return kept.length > 1 ? `(${kept.join(` ${operator} `)})` : (kept[0] ?? neutral);
}

export function inList(expression: string, literals: readonly string[]): string {
  return literals.length === 0 ? FALSE : `${expression} IN (${literals.join(", ")})`;
}

/** Whether a comparison holds, given the sign of its left side minus its right. */
export function holds(op: Comparison, sign: number): boolean {
  if (sign === 0) return op.includes("=");
  return op.includes(sign < 0 ? "<" : ">");
}

/** A point in a column's own order: the conditions for the values after it, and before it. */
export interface Cut {
  readonly after: string;
  readonly before: string;
}

/** A comparison with a value, from the cuts on either side of all that map to that value. */
export function compareByCuts(op: Comparison, lower: () => Cut, upper: () => Cut): string {
  switch (op) {
    case "<":
      return lower().before;
    case "<=":
      return upper().before;
    case ">":
      return upper().after;
    case ">=":
      return lower().after;
    case "=":
      return allOf(lower().after, upper().before);
    case "<>":
      return anyOf(lower().before, upper().after);
  }
}
