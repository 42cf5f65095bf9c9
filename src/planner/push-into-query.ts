/**
 * Moves what is demanded of a subquery's result to the rows that it reads.
 *
 *     SELECT * FROM (SELECT k AS key, sum(v) FROM t GROUP BY k) WHERE key = 5   →   t: k = 5
 */
import type { Expr, SelectFrom } from "sqlite3-parser";
import { ALWAYS, mapTests, type Predicate, respectsEquality } from "./predicate.ts";
import { type Arm, columnOf, distinctRefs, meaningOf, type Query, type Scopes } from "./scope.ts";
import { isAggregate, ownNodesOf } from "./syntax-tree.ts";

/** `demand` tests the query's columns, by position. The result can join the arm's `WHERE`. */
export function pushIntoArm(demand: Predicate, query: Query, arm: Arm, scopes: Scopes): Predicate {
  const { node } = arm;
  const { limit, compounds, orderBy } = query.node;
  if (node.type === "SelectValues" || query.role === "recursive" || limit) return ALWAYS;
  // The ORDER BY of a compound can change the collation by which its rows are merged.
  if (mayCollapse(node) || (compounds && orderBy)) return ALWAYS;

  // Where rows affect one another, only whole groups and partitions may be dropped.
  const keySets = partitionsOf(node).map((terms) => terms.map((term) => columnOf(scopes, term)));
  if (node.groupBy) keySets.push(node.groupBy.map((term) => meaningOf(term, arm, scopes).column));
  const mergesEqualRows =
    keySets.length > 0 ||
    node.distinctness === "Distinct" ||
    compounds?.some(({ operator }) => operator !== "UnionAll");

  return mapTests(demand, (test) => {
    const column = arm.outputs[test.column.index]?.column;
    if (!column || !keySets.every((keys) => keys.includes(column))) return undefined;
    if (mergesEqualRows && !respectsEquality(test.check)) return undefined;
    if (!compounds) return { ...test, column };
    // A compound's column takes its affinity and collation from one arm or another.
    const origins = query.columns[test.column.index]?.origins ?? [];
    if (origins.length === 0) return undefined;
    return { ...test, column, alike: distinctRefs([...test.alike, ...origins]) };
  });
}

/** Whether a `SELECT` may fold all of its rows, or none, into exactly one. */
export function mayCollapse({ groupBy, having, columns, windowClause = [] }: SelectFrom): boolean {
  if (groupBy) return false;
  // An aggregate inside a subquery belongs to the outer query if it reads only that one's columns.
  const parts = [...columns, ...windowClause].flatMap(ownNodesOf);
  const hasSubquery = parts.some(({ type }) => type === "Select" || type === "InTableExpr");
  return having !== undefined || hasSubquery || parts.some(isAggregate);
}

/** The `PARTITION BY` terms of each window. A named window counts as having none. */
function partitionsOf({ columns }: SelectFrom): (readonly Expr[])[] {
  return columns.flatMap(ownNodesOf).flatMap((node) => {
    if (node.type === "NameOver") return [[]];
    return node.type === "WindowOver" ? [node.window.partitionBy ?? []] : [];
  });
}
