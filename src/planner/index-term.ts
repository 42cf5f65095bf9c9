/**
 * Writes a grouping term as the key of an index, in which SQLite will recognise it.
 *
 *     SELECT DATE(e.at, 'unixepoch') AS day … GROUP BY day   →   date ( "at" , 'unixepoch' )
 */

import type { AstNode } from "sqlite3-parser";
import { foldName, quoteName } from "../values/text.ts";
import { DATE_FUNCTIONS, INDEXABLE_FUNCTIONS } from "./functions.ts";
import type { IndexTerm } from "./plan.ts";
import { readTokens } from "./read-tokens.ts";
import { type Column, type Output, owns, type Scopes, type Source } from "./scope.ts";
import { argumentsOf, editedText, isCall, nameOf, ownNodesOf, unwrap } from "./syntax-tree.ts";

const LONGEST_TERM = 400;

/** The words that make a date function depend on the clock or the time zone. */
const UNSTABLE_WORD = /^(now|subsec|subsecond|localtime|utc)$/i;

// biome-ignore format: one line for each part of the grammar
const INDEXABLE_PARTS: ReadonlySet<AstNode["type"]> = new Set([
  "NumericLiteral", "NullLiteral", "ParenthesizedExpr", "UnaryExpr", "CaseExpr", "WhenThen",
  "CastExpr", "Type", "BetweenExpr", "InListExpr", "IsNullExpr", "NotNullExpr",
] as const);

export function indexTermOf(
  { column, expr }: Omit<Output, "name">,
  source: Source,
  scopes: Scopes,
): IndexTerm | undefined {
  const nameIn = (used: Column | undefined) =>
    used && owns(source, used) ? used.origins[0]?.column : undefined;
  const plain = nameIn(column);
  if (plain !== undefined) return { sql: quoteName(plain), columns: [plain] };
  if (!expr || expr.span.length > LONGEST_TERM) return undefined;

  const root = unwrap(expr);
  const nameAt = (node: AstNode) => nameIn(scopes.columns.get(node));
  const parts = ownNodesOf(root).filter(({ type }) => type !== "Name");
  const columns = [...new Set(parts.flatMap((part) => nameAt(part) ?? []))];
  if (columns.length === 0 || !parts.every((part) => nameAt(part) || isIndexable(part))) {
    return undefined;
  }
  const text = editedText(scopes.sql, root, (node) => {
    const name = nameAt(node);
    return name && quoteName(name);
  });
  // One spelling for one expression, so that an index is found again.
  const words = readTokens(text).map((token) =>
    /^['"]/.test(token.text) ? token.text : foldName(token.text),
  );
  return { sql: words.join(" "), columns };
}

function isIndexable(node: AstNode): boolean {
  if (node.type === "StringLiteral") return !UNSTABLE_WORD.test(node.value);
  if (node.type === "BinaryExpr") return !node.op.startsWith("Arrow");
  if (!isCall(node)) return INDEXABLE_PARTS.has(node.type);
  const name = nameOf(node);
  const hasTimeValue = argumentsOf(node).length > (name === "strftime" ? 1 : 0);
  return INDEXABLE_FUNCTIONS.has(name) || (DATE_FUNCTIONS.has(name) && hasTimeValue);
}
