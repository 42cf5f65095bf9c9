import type { AstNode, Select } from "sqlite3-parser";
import type { Limits } from "../config/limits.ts";
import { SPELLING } from "./dialect-hints.ts";
import { refusalAt } from "./refusal.ts";
import { childrenOf } from "./syntax-tree.ts";

/** SQLite's parser has a stack of this size, so it accepts nothing nested more deeply. */
const MAX_NESTING = 100;

/** No more than each takes of that stack, for the nodes that nest without adding depth. */
const STACK_ENTRIES: Partial<Record<AstNode["type"], number>> = {
  Select: 3,
  ParenthesizedExpr: 1,
  SubSelectTable: 1,
};

/**
 * Holds a statement to the limits on depth and compound terms. It runs first and without
 * recursion, so that the passes after it may recurse.
 */
export function checkSize(root: Select, limits: Limits): void {
  const pending: { node: AstNode; depth: number; nesting: number }[] = [
    { node: root, depth: 0, nesting: 0 },
  ];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node } = next;
    // A table in FROM is no part of the expression around its SELECT.
    const depth = startsAfresh(node) ? 0 : next.depth + levelsOf(node);
    const nesting = next.nesting + (STACK_ENTRIES[node.type] ?? 0);
    if (depth > limits.expression_depth) {
      throw refusalAt(
        node,
        `An expression may be ${limits.expression_depth} levels deep, and each operator in a chain adds one. Use IN (…) for a long OR, or group terms in parentheses.`,
      );
    }
    if (nesting > MAX_NESTING) throw refusalAt(node, SPELLING.nesting);
    const excess = node.type === "Select" && node.compounds?.[limits.compound_terms - 1];
    if (excess) {
      throw refusalAt(
        excess.select,
        `A compound SELECT may have ${limits.compound_terms} terms. For constant rows, use VALUES.`,
      );
    }
    for (const child of childrenOf(node)) pending.push({ node: child, depth, nesting });
  }
}

function startsAfresh({ type }: AstNode): boolean {
  return type === "SelectSelectTable" || type === "CommonTableExpr";
}

/** The levels that a node takes in SQLite's own expression tree. */
function levelsOf(node: AstNode): number {
  if (node.type === "ParenthesizedExpr") return node.exprs.length > 1 ? 1 : 0;
  // `t.a` is an operator over two names, and `NOT IN` is one operator over another.
  if (node.type === "QualifiedExpr" || ("not" in node && node.not)) return 2;
  return Number(node.type === "Id" || node.type.endsWith("Expr") || node.type.endsWith("Literal"));
}
