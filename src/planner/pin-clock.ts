/**
 * Gives a statement one reading of the clock, so that a filter evaluated before the copy and the
 * statement run after it agree on the time.
 *
 *     WHERE at >= unixepoch('now', '-7 days')   →   WHERE at >= unixepoch(:0now, '-7 days')
 */
import type { AstNode, Expr } from "sqlite3-parser";
import { foldName, quoteName } from "../values/text.ts";
import { DATE_FUNCTIONS } from "./functions.ts";
import { CLOCK_PARAMETER } from "./plan.ts";
import {
  argumentsOf,
  type Call,
  editedText,
  isCall,
  nameOf,
  nodesOf,
  textOf,
  unwrap,
} from "./syntax-tree.ts";

const NOW = `:${CLOCK_PARAMETER}`;

const KEYWORDS: Partial<Record<AstNode["type"], string>> = {
  CurrentDateLiteral: `date(${NOW})`,
  CurrentTimeLiteral: `time(${NOW})`,
  CurrentTimestampLiteral: `datetime(${NOW})`,
};

export interface PinnedClock {
  /** A node's SQL, with the parameter in place of the clock. */
  render(node: AstNode): string;
  /** The calls that may still read the real clock, such as `date(column)`. */
  readonly unpinned: ReadonlySet<AstNode>;
}

/** `nodes` are all of the statement's, parents first. */
export function pinClock(
  sql: string,
  nodes: readonly AstNode[],
  isConstant: (node: AstNode) => boolean,
): PinnedClock {
  const rewritten = new Map<AstNode, string>();
  const aliased = new Map<AstNode, string>();
  const unpinned = new Set<AstNode>();

  function render(root: AstNode): string {
    if (rewritten.size === 0) return textOf(sql, root);
    return editedText(
      sql,
      root,
      (node) => (node !== root && aliased.get(node)) || rewritten.get(node),
    );
  }

  function pinCall(call: Call): void {
    const name = nameOf(call);
    const args = argumentsOf(call);
    const write = (texts: readonly string[]) => `${name}(${texts.join(", ")})`;
    if (name === "timediff") {
      const times = args.map(timeOf);
      if (times.includes("unknown")) unpinned.add(call);
      else if (times.some((time) => time !== "fixed")) {
        rewritten.set(
          call,
          write(args.map((arg, i) => (times[i] === "fixed" ? render(arg) : NOW))),
        );
      }
      return;
    }
    const at = name === "strftime" ? 1 : 0;
    const value = args[at];
    const time = value ? timeOf(value) : "now";
    if (time === "fixed" || args.length < at) return;
    const readsClock = (node: AstNode) => rewritten.has(node) || unpinned.has(node);
    if (time === "unknown" && !(isConstant(call) && !nodesOf(call).some(readsClock))) {
      unpinned.add(call);
      return;
    }
    const pinned = args.map(render).toSpliced(at, 1, NOW);
    const calls = { now: write(pinned), subsec: write([...pinned, "'subsec'"]) };
    if (time !== "unknown") rewritten.set(call, calls[time]);
    else if (value) {
      // A parameter may hold any of the words for the present. LIKE reads it as a date function does.
      const is = (word: string) => `(${render(value)}) LIKE '${word}'`;
      const cases = [
        `WHEN ${is("now")} THEN ${calls.now}`,
        `WHEN ${is("subsec")} OR ${is("subsecond")} THEN ${calls.subsec}`,
      ];
      rewritten.set(call, `CASE ${cases.join(" ")} ELSE ${render(call)} END`);
    }
  }

  for (const node of nodes.toReversed()) {
    const keyword = KEYWORDS[node.type];
    if (keyword) rewritten.set(node, keyword);
    else if (isCall(node) && DATE_FUNCTIONS.has(nameOf(node))) pinCall(node);
    else if (node.type === "ExprResultColumn" && !node.alias && rewritten.size > 0) {
      // An enclosing query knows such a column by its text.
      const [before, after] = [textOf(sql, node.expr), render(node.expr)];
      if (after !== before) aliased.set(node.expr, `${after} AS ${quoteName(before)}`);
    }
  }
  return { render, unpinned };
}

const ARITHMETIC = new Set(["Add", "Subtract", "Multiply", "Divide", "Modulus"]);

/** What a date function makes of a time value. `subsec` is the present with its milliseconds. */
function timeOf(expr: Expr): "now" | "subsec" | "fixed" | "unknown" {
  const bare = unwrap(expr);
  if (bare.type === "StringLiteral") {
    const word = foldName(bare.value);
    if (word === "subsec" || word === "subsecond") return "subsec";
    return word === "now" ? "now" : "fixed";
  }
  return cannotBeAWord(bare) ? "fixed" : "unknown";
}

function cannotBeAWord(expr: Expr): boolean {
  if (expr.type === "BinaryExpr") return ARITHMETIC.has(expr.op);
  if (expr.type === "UnaryExpr") return expr.op === "Negative";
  if (!isCall(expr)) return expr.type === "NumericLiteral" || expr.type in KEYWORDS;
  if (nameOf(expr) !== "strftime") return DATE_FUNCTIONS.has(nameOf(expr));
  const [format] = argumentsOf(expr);
  return format?.type === "StringLiteral" && format.value.includes("%");
}
