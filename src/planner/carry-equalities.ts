/**
 * Carries the tests of one column to the columns that must equal it.
 *
 *     FROM a JOIN b ON b.k = a.k WHERE a.k > 5   →   b: k > 5, if a.k and b.k compare alike
 */
import type { ColumnRef } from "./plan.ts";
import { mapTests, type Predicate, type Test } from "./predicate.ts";
import { type Column, distinctRefs } from "./scope.ts";

/** How many other columns may lend their tests to one. It bounds the work on huge joins. */
const MAX_LENDERS = 8;

/** What the source of a column is already known to need. */
export type NeedOf = (column: Column) => Predicate | undefined;

/** The tests that follow from the equalities in `need`, directly or through further ones. */
export function carriedTests(need: Predicate, needOf: NeedOf): Predicate[] {
  const columns = new Set(equalitiesOf(need).map(({ column }) => column));
  return [...columns].flatMap((column) =>
    [...lendersOf(column, needOf)].flatMap(([lender, alike]) => {
      const lent = needOf(lender);
      if (!lent || lender === column) return [];
      return mapTests(lent, (test) =>
        test.column === lender && carries(test)
          ? { ...test, column, alike: distinctRefs([...alike, ...test.alike]) }
          : undefined,
      );
    }),
  );
}

/** Each column that `start` must equal, with the columns that have to compare alike for that. */
function lendersOf(start: Column, needOf: NeedOf): Map<Column, readonly ColumnRef[]> {
  const lenders = new Map([[start, start.origins]]);
  if (start.origins.length === 0) return lenders;
  for (const [lender, alike] of lenders) {
    const need = needOf(lender);
    for (const { column, check, alike: own } of need ? equalitiesOf(need) : []) {
      if (column !== lender || check.kind !== "equal" || lenders.size > MAX_LENDERS) continue;
      // Only in the same FROM or further out is the other column that of a row being tested.
      if (check.via === "subquery" || check.other.origins.length === 0) continue;
      if (!lenders.has(check.other)) lenders.set(check.other, [...alike, ...own]);
    }
  }
  return lenders;
}

function equalitiesOf(need: Predicate): Test[] {
  const terms = need.kind === "and" ? need.terms : [need];
  return terms.filter((term): term is Test => term.kind === "test" && term.check.kind === "equal");
}

/** The checks that narrow a table and cannot tell equal values apart. */
function carries({ check }: Test): boolean {
  return check.kind === "compare" || check.kind === "in";
}
