import type { ColumnRef, Comparison, Constant } from "./plan.ts";
import type { Column } from "./scope.ts";

/** What is asked of one column's value. All but `null` fail on NULL. */
export type Check =
  | { readonly kind: "compare"; readonly op: Comparison; readonly operand: Constant }
  | { readonly kind: "in"; readonly operands: readonly Constant[] }
  | { readonly kind: "like"; readonly operand: Constant }
  | { readonly kind: "null" | "not_null" }
  /** It equals a value of `other`, which is in the same `FROM`, further out, or further in. */
  | {
      readonly kind: "equal";
      readonly other: Column;
      readonly via: "joined" | "correlated" | "subquery";
    };

export interface Test {
  readonly kind: "test";
  readonly column: Column;
  readonly check: Check;
  /** The test holds only if these columns share an affinity and a collation. */
  readonly alike: readonly ColumnRef[];
}

/**
 * Something that every row that matters satisfies. It has no negation, so replacing any test with
 * {@link ALWAYS} leaves it true of those rows.
 */
export type Predicate =
  Test | { readonly kind: "and" | "or"; readonly terms: readonly Predicate[] };

export const ALWAYS: Predicate = { kind: "and", terms: [] };

export function testOf(column: Column, check: Check): Test {
  return { kind: "test", column, check, alike: [] };
}

export function join(kind: "and" | "or", parts: readonly Predicate[]): Predicate {
  const terms = parts.flatMap((part) => (part.kind === kind ? part.terms : [part]));
  const decisive = terms.find((term) => term.kind !== "test" && term.terms.length === 0);
  return decisive ?? (terms.length === 1 && terms[0] ? terms[0] : { kind, terms });
}

/** Replaces each test, or drops it if `replace` gives nothing. */
export function mapTests(
  predicate: Predicate,
  replace: (test: Test) => Predicate | undefined,
): Predicate {
  if (predicate.kind === "test") return replace(predicate) ?? ALWAYS;
  return join(
    predicate.kind,
    predicate.terms.map((term) => mapTests(term, replace)),
  );
}

export function testsOf(predicate: Predicate): Test[] {
  return predicate.kind === "test" ? [predicate] : predicate.terms.flatMap(testsOf);
}

/**
 * Whether a check treats alike all values that the column's collation calls equal. `LIKE` does
 * not: it tells `1` from `1.0`, and `'a'` from `'a '` under RTRIM.
 */
export function respectsEquality({ kind }: Check): boolean {
  return kind !== "like";
}

const TEST_WEIGHT = 500;
const ITEM_WEIGHT = 16;
const MAX_NESTING = 8;

export const MAX_TESTS = 256;

/** Room for that many tests, or some 6,000 short values in lists: well within what a source can parse. */
export const MAX_WEIGHT = MAX_TESTS * TEST_WEIGHT;

/** Roughly the characters that a predicate takes in a plan. */
export function weightOf(predicate: Predicate): number {
  if (predicate.kind !== "test") return sum(predicate.terms.map(weightOf));
  const { check, alike } = predicate;
  if (check.kind === "equal") {
    return TEST_WEIGHT * Math.max(1, check.other.origins.length) + ITEM_WEIGHT * alike.length;
  }
  const operands = operandsOf(check);
  const items = operands.length + alike.length;
  return TEST_WEIGHT + ITEM_WEIGHT * items + sum(operands.map((operand) => operand.length));
}

function operandsOf(check: Check): readonly Constant[] {
  if ("operands" in check) return check.operands;
  return "operand" in check ? [check.operand] : [];
}

/** Widens a predicate until it weighs no more than `room`. */
export function fit(predicate: Predicate, room: number, nesting = 0): Predicate {
  if (predicate.kind === "test") return weightOf(predicate) <= room ? predicate : ALWAYS;
  if (nesting === MAX_NESTING) return ALWAYS;
  let left = room;
  const terms = predicate.terms.map((term) => {
    const fitted = fit(term, left, nesting + 1);
    left -= weightOf(fitted);
    return fitted;
  });
  return join(predicate.kind, terms);
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
