/**
 * Describes how a reference to a table is searched, as advice for the snapshot's indexes.
 *
 *     SELECT kind, count(*) FROM t WHERE team = 3 AND at > 9 GROUP BY kind
 *
 *     →   equal: team; range: at; grouped: kind
 */
import type { Expr } from "sqlite3-parser";
import { indexTermOf } from "./index-term.ts";
import type { AccessPattern } from "./plan.ts";
import { type Check, type Predicate, testsOf } from "./predicate.ts";
import { mayCollapse } from "./push-into-query.ts";
import {
  type Arm,
  type Column,
  meaningOf,
  type Output,
  owns,
  type Query,
  type Scopes,
  type Source,
} from "./scope.ts";

/** An index on more terms than this is not worth advising. */
const MAX_TERMS = 16;

/** What one `SELECT` groups its rows by, or else what it takes the first few by. */
export interface Arrangement {
  readonly keys: readonly Omit<Output, "name">[];
  readonly order: readonly (Column | undefined)[];
}

export function arrangementOf(query: Query, arm: Arm, scopes: Scopes): Arrangement {
  const { node } = arm;
  const { orderBy = [], limit, compounds } = query.node;
  if (node.type !== "SelectFrom") return { keys: [], order: [] };
  const meaning = (term: Expr) => meaningOf(term, arm, scopes);
  if (node.groupBy || node.distinctness === "Distinct") {
    const isShort = (node.groupBy ?? arm.outputs).length <= MAX_TERMS;
    return { keys: isShort ? (node.groupBy?.map(meaning) ?? arm.outputs) : [], order: [] };
  }
  const terms = limit && !compounds && !mayCollapse(node) ? orderBy.slice(0, MAX_TERMS) : [];
  return { keys: [], order: terms.map(({ expr }) => meaning(expr).column) };
}

/** `need` is everything known of the rows that matter to this reference. */
export function accessPatternOf(
  source: Source,
  need: Predicate,
  { keys, order }: Arrangement,
  scopes: Scopes,
): AccessPattern | undefined {
  if (!source.table) return undefined;
  const isOwn = (column: Column | undefined): column is Column => !!column && owns(source, column);
  const namesOf = (columns: readonly Column[]) => [
    ...new Set(columns.flatMap(({ origins }) => origins[0]?.column ?? [])),
  ];

  // An OR counts if all of it tests one column.
  const terms = (need.kind === "and" ? need.terms : [need]).map(testsOf);
  const searched = (accepts: (check: Check) => boolean) =>
    namesOf(
      terms.flatMap((tests) => {
        const column = tests[0]?.column;
        const isSearch = tests.every((test) => test.column === column && accepts(test.check));
        return column && isSearch ? [column] : [];
      }),
    );
  const equal = searched(isEquality);
  // A term is one table's at most, so the first decides whether the rest are worth writing.
  const leads = keys[0] && indexTermOf(keys[0], source, scopes);
  const grouped = leads ? keys.flatMap((key) => indexTermOf(key, source, scopes) ?? []) : [];
  const firstOther = order.findIndex((column) => !isOwn(column));

  return {
    equal,
    range: searched((check) => check.kind === "compare" && check.op !== "<>").filter(
      (name) => !equal.includes(name),
    ),
    joined: searched((check) => check.kind === "equal" && check.via === "joined"),
    correlated: searched((check) => check.kind === "equal" && check.via === "correlated"),
    grouped: grouped.length === keys.length ? grouped : [],
    ordered: namesOf(order.slice(0, firstOther < 0 ? undefined : firstOther).filter(isOwn)),
  };
}

function isEquality(check: Check): boolean {
  return check.kind === "in" || (check.kind === "compare" && check.op === "=");
}
