import type {
  AstNode,
  Expr,
  FunctionCallExpr,
  FunctionCallStarExpr,
  Operator,
  Span,
} from "sqlite3-parser";
import { foldName } from "../values/text.ts";
import { AGGREGATE_FUNCTIONS } from "./functions.ts";
import type { Comparison } from "./plan.ts";

export type Call = FunctionCallExpr | FunctionCallStarExpr;

export const COMPARISONS: Partial<Record<Operator, Comparison>> = {
  Equals: "=",
  NotEquals: "<>",
  Less: "<",
  LessEquals: "<=",
  Greater: ">",
  GreaterEquals: ">=",
};

/**
 * A node's children. They are found by shape rather than from a list of fields, so that none can
 * be overlooked. A function's name is not one: it would pass for a column.
 */
export function childrenOf(node: AstNode): AstNode[] {
  const children: AstNode[] = [];
  for (const field of Object.values(node)) {
    if (Array.isArray(field)) for (const item of field) children.push(item);
    else if (field?.type && !(isCall(node) && field === node.name)) children.push(field);
  }
  return children;
}

/** `root` and everything under it, parents first. Unlike the parser's own walk, it does not recurse. */
export function nodesOf(root: AstNode, enters: (node: AstNode) => boolean = () => true): AstNode[] {
  const nodes: AstNode[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    nodes.push(node);
    if (enters(node)) for (const child of childrenOf(node).reverse()) pending.push(child);
  }
  return nodes;
}

/** The nodes of an expression or clause, down to its subqueries but not inside them. */
export function ownNodesOf(root: AstNode): AstNode[] {
  return nodesOf(root, (node) => node.type !== "Select");
}

/** Parentheses around one expression mean nothing to SQLite, not even for affinity. */
export function unwrap(expr: Expr): Expr {
  const inner = expr.type === "ParenthesizedExpr" && expr.exprs.length === 1 && expr.exprs[0];
  return inner ? unwrap(inner) : expr;
}

/** The terms of a chain of `AND`. */
export function conjunctsOf(expr: Expr): Expr[] {
  const bare = unwrap(expr);
  return bare.type === "BinaryExpr" && bare.op === "And"
    ? [...conjunctsOf(bare.left), ...conjunctsOf(bare.right)]
    : [bare];
}

export function isCall(node: AstNode): node is Call {
  return node.type === "FunctionCallExpr" || node.type === "FunctionCallStarExpr";
}

export function nameOf(call: Call): string {
  return foldName(call.name.name);
}

export function argumentsOf(call: Call): readonly Expr[] {
  return (call.type === "FunctionCallExpr" && call.args) || [];
}

/** Whether a node folds many rows into one. The same function with `OVER` does not. */
export function isAggregate(node: AstNode): boolean {
  if (!isCall(node) || node.filterOver?.overClause) return false;
  const name = nameOf(node);
  const isScalar = (name === "min" || name === "max") && argumentsOf(node).length > 1;
  return AGGREGATE_FUNCTIONS.has(name) && !isScalar;
}

export function endOf({ span }: { readonly span: Span }): number {
  return span.offset + span.length;
}

export function textOf(sql: string, node: { readonly span: Span }): string {
  return sql.slice(node.span.offset, endOf(node));
}

/** The text of `root`, with other text in place of each outermost node for which `editOf` has some. */
export function editedText(
  sql: string,
  root: AstNode,
  editOf: (node: AstNode) => string | undefined,
): string {
  const edited = nodesOf(root, (node) => editOf(node) === undefined)
    .filter((node) => editOf(node) !== undefined)
    .sort((a, b) => a.span.offset - b.span.offset);
  let text = "";
  let position = root.span.offset;
  for (const node of edited) {
    // The spaces keep an edit from running into the token beside it.
    text += `${sql.slice(position, node.span.offset)} ${editOf(node)} `;
    position = endOf(node);
  }
  return text + sql.slice(position, endOf(root));
}
