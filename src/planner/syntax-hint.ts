import { keywordDefs, type Token } from "sqlite3-parser";
import { foldName } from "../values/text.ts";
import { SPELLING } from "./dialect-hints.ts";

/**
 * Syntax of other dialects, as the tokens around the one at which parsing failed: lower case,
 * spaced, with `'` for any string and `»` before the failure. It only chooses the wording.
 */
const FOREIGN_SYNTAX: readonly (readonly [RegExp, string])[] = [
  [/» : :/, SPELLING.cast],
  [/ilike »|» ilike/, SPELLING.ilike],
  [/interval (» ['\d]|' »)|» interval/, SPELLING.interval],
  [/extract \( \S+ » from/, SPELLING.extract],
  [/ (date|time|timestamp|timestamptz) (» '|' »)/, SPELLING.dateLiteral],
  [/» ~|» ! ~|similar » to|» (similar|rlike)/, SPELLING.regexp],
  [/select top »|fetch »|» (fetch|offset)|offset » \d|limit » all/, SPELLING.limit],
  [/distinct » on/, SPELLING.distinctOn],
  [/(any|some) \( » select|» all \(|array » \[/, SPELLING.quantifier],
  [/lateral (\( )?»/, SPELLING.lateral],
  [/qualify »|» qualify/, SPELLING.qualify],
  [/» at time|at » time/, SPELLING.timeZone],
  [/substring \( .*» from/, SPELLING.substring],
  [/position \( .* in »/, SPELLING.position],
  [/trim \( (both|leading|trailing) |trim \( .*» from/, SPELLING.trim],
  [/within » group|» within group/, SPELLING.percentile],
  [/grouping » sets|» with rollup/, SPELLING.rollup],
  [/» (\^|\* \*)|\* » \*/, "Write power(x, y)."],
  [
    /» (union|intersect|except)|(union|all|intersect|except) » \(|^ » \(/,
    "A part of a compound SELECT takes no parentheses, ORDER BY or LIMIT of its own. Write it as SELECT * FROM (…).",
  ],
  [/, » (from|\)|where|order|having|limit|select)( |$)/, "Remove the comma before this."],
];

const TOKENS_BEFORE = 8;
const TOKENS_AFTER = 3;
const KEYWORDS = new Set(keywordDefs.keywords.map(({ name }) => foldName(name)));

/** Explains a syntax error at one of a statement's tokens, without quoting any. */
export function syntaxHint(tokens: readonly Token[], index: number): string {
  const before = tokens.slice(Math.max(0, index - TOKENS_BEFORE), index);
  const after = tokens.slice(index, index + TOKENS_AFTER);
  const context = ["", ...before.map(shapeOf), "»", ...after.map(shapeOf)];
  const foreign = FOREIGN_SYNTAX.find(([pattern]) => pattern.test(context.join(" ")));
  return `Syntax error. ${foreign?.[1] ?? generalHint(after[0]?.text ?? ";")}`;
}

function shapeOf({ text }: Token): string {
  return /^['"`[]/.test(text) ? text.charAt(0) : foldName(text.slice(0, 16));
}

function generalHint(token: string): string {
  if (token === ";") return "The statement ends early: look for an unclosed parenthesis or CASE.";
  if (/^['"`]/.test(token)) {
    return "Check the quotes, and the commas before them. A quote inside a string is doubled: 'it''s'.";
  }
  if (/^[:$@?#]/.test(token)) return SPELLING.parameter;
  if (KEYWORDS.has(foldName(token))) {
    return "This keyword cannot stand here. If it is a name, put it in double quotes.";
  }
  return "The dialect is SQLite, whatever the source is.";
}
