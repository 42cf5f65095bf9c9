import type { AstNode, Expr } from "sqlite3-parser";
import { DATE_FUNCTIONS, PURE_FUNCTIONS } from "./functions.ts";
import { pinClock } from "./pin-clock.ts";
import type { Constant } from "./plan.ts";
import type { Scopes } from "./scope.ts";
import { isAggregate, isCall, nameOf, nodesOf, ownNodesOf, textOf, unwrap } from "./syntax-tree.ts";

export interface Constants {
  /** The whole statement with one reading of the clock, if it reads the clock. */
  readonly clocked: string | undefined;
  /** An expression's value, stripped of any affinity, if that is the same for every row. */
  operandOf(expr: Expr): Constant | undefined;
}

// COLLATE is absent: it would carry through any expression around it into the comparison.
// biome-ignore format: one line for each part of the grammar
const CONSTANT_PARTS: ReadonlySet<AstNode["type"]> = new Set([
  "NumericLiteral", "StringLiteral", "BlobLiteral", "NullLiteral", "VariableExpr",
  "CurrentDateLiteral", "CurrentTimeLiteral", "CurrentTimestampLiteral",
  "UnaryExpr", "BinaryExpr", "CaseExpr", "WhenThen", "CastExpr", "Type", "MaxSizeTypeSize",
  "TypeSizeTypeSize", "BetweenExpr", "InListExpr", "LikeExpr", "IsNullExpr", "NotNullExpr",
] as const);

/** Finds the expressions of a statement that can be evaluated before any row is read. */
export function findConstants(sql: string, root: AstNode, { booleans }: Scopes): Constants {
  function isConstantPart(node: AstNode): boolean {
    if (node.type === "ParenthesizedExpr") return node.exprs.length === 1;
    if (!isCall(node)) return CONSTANT_PARTS.has(node.type) || booleans.has(node);
    return (
      DATE_FUNCTIONS.has(nameOf(node)) || (PURE_FUNCTIONS.has(nameOf(node)) && !isAggregate(node))
    );
  }
  const clock = pinClock(sql, nodesOf(root), (node) => ownNodesOf(node).every(isConstantPart));
  const statement = clock.render(root);

  function constantOf(expr: Expr): Constant | undefined {
    const parts = ownNodesOf(expr);
    if (!parts.every((part) => isConstantPart(part) && !clock.unpinned.has(part))) return undefined;
    const text = clock.render(expr).trim();
    if (expr.type === "CastExpr") return `+${text}`;
    return parts.length === 1 || isCall(expr) ? text : `(${text})`;
  }

  // One long expression in a CTE can be the operand of thousands of comparisons.
  const known = new Map<Expr, Constant | undefined>();
  return {
    clocked: statement === textOf(sql, root) ? undefined : statement,
    operandOf(expr) {
      if (!known.has(expr)) known.set(expr, constantOf(unwrap(expr)));
      return known.get(expr);
    },
  };
}
