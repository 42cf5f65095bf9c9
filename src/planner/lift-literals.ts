/**
 * Turns the literals that a `WHERE` compares with into parameters, so that statements which differ
 * only in those values share one compiled form in the engine.
 *
 *     SELECT name FROM t WHERE id = 7   →   SELECT name FROM t WHERE id = :0v0
 *
 * A literal and a parameter both lack an affinity, so they compare alike. Result columns are left
 * alone, since an unnamed one is known by its text.
 */

import type { AstNode } from "sqlite3-parser";
import type { TypedValue } from "../values/typed-value.ts";
import type { Plan } from "./plan.ts";
import { COMPARISONS, editedText, nodesOf } from "./syntax-tree.ts";

const MAX_LITERALS = 32;

export function liftLiterals(sql: string, root: AstNode): Plan["lifted"] {
  const operands = nodesOf(root, ({ type }) => type !== "ExprResultColumn")
    .flatMap((node) =>
      node.type === "SelectFrom" && node.whereClause ? terms(node.whereClause) : [],
    )
    .flatMap(operandsOf);
  const names = new Map<AstNode, string>();
  const parameters: Record<string, TypedValue> = {};
  for (const operand of operands) {
    const value = literalValue(operand);
    if (!value || names.size === MAX_LITERALS) continue;
    const name = `0v${names.size}`;
    names.set(operand, `:${name}`);
    parameters[name] = value;
  }
  if (names.size === 0) return undefined;
  return { statement: editedText(sql, root, (node) => names.get(node)), parameters };
}

function terms(condition: AstNode): AstNode[] {
  return nodesOf(
    condition,
    (node) => node.type === "BinaryExpr" && (node.op === "And" || node.op === "Or"),
  );
}

function operandsOf(term: AstNode): readonly AstNode[] {
  if (term.type === "BetweenExpr") return [term.start, term.end];
  return term.type === "BinaryExpr" && term.op in COMPARISONS ? [term.right] : [];
}

function literalValue(node: AstNode): TypedValue | undefined {
  if (node.type === "StringLiteral") return { type: "text", value: node.value };
  if (node.type !== "NumericLiteral" || !/^(0|[1-9]\d{0,17})$/.test(node.value)) return undefined;
  return { type: "integer", value: node.value };
}
