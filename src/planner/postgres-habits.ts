/**
 * Finds what someone used to PostgreSQL would write, and SQLite would accept but answer wrongly.
 *
 *     CAST('2026-03-04' AS DATE)   is 2026
 *     current_date - 7             is the year less 7
 */

import type { AstNode, Expr } from "sqlite3-parser";
import type { Constants } from "./constants.ts";
import type { Constant, SuspectUse } from "./plan.ts";
import { locatedHint, refusalAt } from "./refusal.ts";
import { columnOf, type Scopes } from "./scope.ts";
import { argumentsOf, COMPARISONS, isAggregate, isCall, nameOf, unwrap } from "./syntax-tree.ts";

const TIME_TYPE = /^(date|datetime|time|timetz|timestamp|timestamptz|interval)\b/i;

/** How many computed values are examined for one column. A habit shows long before that. */
const MAX_OPERANDS = 64;

const CAST_HINT =
  "SQLite has no date or time types, and this CAST would keep only the leading number. Write date(x), datetime(x) or time(x).";
const ARITHMETIC_HINT =
  "Dates and timestamps are text here, so + and - would use only the year. Write date(x, '-7 days') or datetime(x, '+1 hour'), and julianday(a) - julianday(b) for the days between two.";

/** What a column of each kind must not be compared with. Patterns are regular expressions. */
const MISMATCHES = [
  {
    kinds: ["timestamp"],
    pattern: "^\\d{4}-\\d\\d-\\d\\dT",
    hint: "This column holds UTC text such as '2026-01-31 09:30:00', with a space and no T or Z, and compares as text. Write the value that way, or wrap it in datetime(…).",
  },
  {
    kinds: ["boolean"],
    pattern: "^",
    hint: "This boolean column holds the integers 1 and 0. Compare it with TRUE, FALSE, 1 or 0, not with text.",
  },
] as const;

/** Refuses the habits that are wrong on any source, and lists those that depend on a column's type. */
export function checkHabits(
  nodes: readonly AstNode[],
  scopes: Scopes,
  constants: Constants,
): SuspectUse[] {
  const suspects: SuspectUse[] = [];
  const operandsSeen = new Map<string, Set<Constant | undefined>>();

  function suspect(expr: Expr, use: Omit<SuspectUse, "table" | "column">): void {
    for (const origin of originsOf(expr)) {
      const key = `${origin.table}\0${origin.column}\0${use.kinds}`;
      const seen = operandsSeen.get(key) ?? new Set();
      if (seen.has(use.when?.operand) || (use.when && seen.size >= MAX_OPERANDS)) continue;
      operandsSeen.set(key, seen.add(use.when?.operand));
      suspects.push({ ...origin, ...use, hint: locatedHint(expr, use.hint) });
    }
  }

  /** `min` and `max` pass a column's values on as they are. */
  function originsOf(expr: Expr) {
    const bare = unwrap(expr);
    const isExtreme = isCall(bare) && isAggregate(bare) && /^(min|max)$/.test(nameOf(bare));
    return columnOf(scopes, (isExtreme && argumentsOf(bare)[0]) || bare)?.origins ?? [];
  }

  function compared(subject: Expr, values: readonly Expr[]): void {
    if (originsOf(subject).length === 0) return;
    for (const value of values.map(unwrap)) {
      const operand = mayBeText(value) && constants.operandOf(value);
      if (!operand) continue;
      for (const { kinds, pattern, hint } of MISMATCHES) {
        if (value.type !== "StringLiteral")
          suspect(subject, { kinds, hint, when: { operand, pattern } });
        else if (new RegExp(pattern).test(value.value)) suspect(subject, { kinds, hint });
      }
    }
  }

  for (const node of nodes) {
    if (node.type === "CastExpr" && TIME_TYPE.test(node.typeName?.name ?? "")) {
      throw refusalAt(node, CAST_HINT);
    }
    if (node.type === "BinaryExpr" && (node.op === "Add" || node.op === "Subtract")) {
      for (const side of [node.left, node.right].map(unwrap)) {
        if (side.type === "CurrentDateLiteral" || side.type === "CurrentTimestampLiteral") {
          throw refusalAt(side, ARITHMETIC_HINT);
        }
        suspect(side, { kinds: ["date", "timestamp"], hint: ARITHMETIC_HINT });
      }
    }
    for (const [subject, values] of comparisonsOf(node)) compared(subject, values);
  }
  return suspects;
}

/** Each expression that a node compares, with what it is compared with. */
function comparisonsOf(node: AstNode): (readonly [Expr, readonly Expr[]])[] {
  switch (node.type) {
    case "BinaryExpr":
      if (!(node.op in COMPARISONS || node.op === "Is" || node.op === "IsNot")) return [];
      return [
        [node.left, [node.right]],
        [node.right, [node.left]],
      ];
    case "BetweenExpr":
      return [[node.lhs, [node.start, node.end]]];
    case "InListExpr":
      return [[node.lhs, node.rhs ?? []]];
    case "CaseExpr":
      return node.base ? [[node.base, node.whenThenPairs.map(({ when }) => when)]] : [];
    default:
      return [];
  }
}

function mayBeText({ type }: Expr): boolean {
  return type !== "NumericLiteral" && type !== "NullLiteral" && type !== "Id";
}
