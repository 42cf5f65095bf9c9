import { EVERY_ROW, type Filter } from "./plan.ts";
import { fit, MAX_WEIGHT, mapTests, type Predicate, type Test } from "./predicate.ts";
import { distinctRefs } from "./scope.ts";

/** Writes a predicate over references to one table as that table's filter. */
export function filterOf(table: string, need: Predicate): Filter {
  const usable = mapTests(need, (test) => {
    if (test.check.kind !== "equal") return test;
    // A table cannot be narrowed by its own keys, nor by values that no table holds.
    const { origins } = test.check.other;
    return origins.length > 0 && origins.every((of) => of.table !== table) ? test : undefined;
  });
  return write(fit(usable, MAX_WEIGHT));
}

function write(predicate: Predicate): Filter {
  if (predicate.kind !== "test") return { kind: predicate.kind, terms: predicate.terms.map(write) };
  const filter = writeCheck(predicate);
  const columns = distinctRefs(predicate.alike);
  return columns.length > 1 ? { kind: "alike", columns, filter } : filter;
}

function writeCheck({ column: { origins }, check }: Test): Filter {
  const column = origins[0]?.column;
  if (column === undefined) return EVERY_ROW;
  if (check.kind !== "equal") return { ...check, column };
  const terms = check.other.origins.map((of): Filter => ({ kind: "keys", column, of }));
  return terms.length === 1 && terms[0] ? terms[0] : { kind: "or", terms };
}
