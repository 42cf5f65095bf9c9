import type { AstNode, Span } from "sqlite3-parser";
import { invalidRequest } from "../errors.ts";
import { SPELLING } from "./dialect-hints.ts";
import { refusalAt } from "./refusal.ts";

const PARAMETER = /^:[A-Za-z_]\w{0,63}$/;

/** Where each parameter is first used, by its name without the colon. */
export type ParameterUses = ReadonlyMap<string, { readonly span: Span }>;

export function parameterUses(nodes: readonly AstNode[], maxCount: number): ParameterUses {
  const uses = new Map<string, { span: Span }>();
  for (const node of nodes) {
    if (node.type !== "VariableExpr") continue;
    if (!PARAMETER.test(node.name)) {
      // SQLite reads all of `:day::date` as one parameter.
      throw refusalAt(node, node.name.includes("::") ? SPELLING.cast : SPELLING.parameter);
    }
    const name = node.name.slice(1);
    if (!uses.has(name)) uses.set(name, node);
    if (uses.size > maxCount) throw refusalAt(node, `Use at most ${maxCount} parameters.`);
  }
  return uses;
}

/** The driver would bind a missing parameter as NULL, so the names must match exactly. */
export function checkSupplied(uses: ParameterUses, supplied: readonly string[]): void {
  const given = new Set(supplied);
  for (const [name, use] of uses) {
    if (!given.has(name)) {
      throw refusalAt(
        use,
        "This parameter has no value. Add its name, in the same letter case and without the colon, to parameters.",
      );
    }
  }
  const unused = supplied.findIndex((name) => !uses.has(name));
  if (unused >= 0) {
    throw invalidRequest(
      `Parameter ${unused + 1} is not used. Remove it, or write :name in the SQL, outside quotes.`,
    );
  }
}
