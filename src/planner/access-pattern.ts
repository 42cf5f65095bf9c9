/**
 * Describes how a reference to a table is searched, as advice for the snapshot's indexes.
 *
 *     SELECT kind, count(*) FROM t WHERE team = 3 AND at > 9 GROUP BY kind
 *
 *     →   equal: team; range: at; grouped: kind
 */
import { indexTermOf } from "./index-term.ts";
import type { AccessPattern } from "./plan.ts";
import { type Check, type Predicate, testsOf } from "./predicate.ts";
import { mayCollapse } from "./push-into-query.ts";
import {
  type Arm,
  type Column,
  meaningOf,
  owns,
  type Query,
  type Scopes,
  type Source,
} from "./scope.ts";

/** `need` is everything known of the rows that matter to this reference. */
export function accessPatternOf(
  source: Source,
  need: Predicate,
  query: Query,
  arm: Arm,
  scopes: Scopes,
): AccessPattern | undefined {
  const { node } = arm;
  if (!source.table || node.type !== "SelectFrom") return undefined;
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

  const keys =
    node.groupBy?.map((term) => meaningOf(term, arm, scopes)) ??
    (node.distinctness === "Distinct" ? arm.outputs : []);
  const grouped = keys.flatMap((key) => indexTermOf(key, source, scopes) ?? []);

  const { orderBy = [], limit, compounds } = query.node;
  const isTopN = limit && !compounds && keys.length === 0 && !mayCollapse(node);
  const order = isTopN ? orderBy.map(({ expr }) => meaningOf(expr, arm, scopes).column) : [];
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
