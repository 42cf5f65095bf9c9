import type { RE2JS } from "re2js";
import type { RedactionConfig } from "../config/governance.ts";
import { ConfigError, SetupError } from "../errors.ts";
import { byteLength, foldName } from "../values/text.ts";
import type { TypedValue } from "../values/typed-value.ts";
import { compilePattern } from "./pattern.ts";

/** Returns the same object if it has nothing to redact, and never changes the one it is given. */
export type Redact = (document: object) => object;

interface Rule {
  /** Folded names. Undefined means every column. */
  readonly columns: readonly string[] | undefined;
  /** Undefined means the whole cell. */
  readonly pattern: RE2JS | undefined;
  readonly replacement: string;
}

interface Result {
  readonly columns: readonly { readonly name: string; readonly type: string }[];
  readonly rows: readonly (readonly TypedValue[])[];
}

interface Span {
  readonly start: number;
  readonly end: number;
  readonly replacement: string;
}

const DEFAULT_REPLACEMENT = "[redacted]";

/** Throws a `ConfigError` for the first redaction that is mistaken. */
export function compileRedactions(configs: readonly RedactionConfig[], cellBytes: number): Redact {
  const rules = configs.map(compileRule);
  return (document) => {
    if (!isResult(document)) return document;
    const rulesOf = document.columns.map(({ name }) => rules.filter((rule) => covers(rule, name)));
    const changed = new Set<number>();
    const rows = document.rows.map((row) =>
      row.map((cell, index): TypedValue => {
        const value = redactCell(cell, rulesOf[index] ?? [], cellBytes);
        if (value === undefined) return cell;
        changed.add(index);
        return { type: "text", value };
      }),
    );
    if (changed.size === 0) return document;
    // A column that now holds replacement text may no longer promise another type.
    const columns = document.columns.map((column, index) =>
      changed.has(index) && column.type !== "text" ? { ...column, type: "dynamic" } : column,
    );
    return { ...document, columns, rows };
  };
}

function compileRule({ columns, pattern, replacement }: RedactionConfig, index: number): Rule {
  if (!columns && !pattern) {
    throw new ConfigError(["redactions", index], "A redaction needs columns, a pattern or both.");
  }
  try {
    return {
      columns: columns?.map(foldName),
      pattern: pattern ? compilePattern(pattern) : undefined,
      replacement: replacement ?? DEFAULT_REPLACEMENT,
    };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    throw new ConfigError(["redactions", index, "pattern"], error.message);
  }
}

function isResult(document: object): document is Result {
  return "columns" in document && "rows" in document && Array.isArray(document.rows);
}

/** `born` also covers `born:month`, as a grain and a repeated column of a subquery are named. */
function covers({ columns }: Rule, columnName: string): boolean {
  const name = foldName(columnName);
  return !columns || columns.some((listed) => name === listed || name.startsWith(`${listed}:`));
}

/** The text to show instead of the cell, or undefined if it may stay. */
function redactCell(cell: TypedValue, rules: readonly Rule[], cellBytes: number) {
  if (rules.length === 0) return undefined;
  const whole = rules.find(({ pattern }) => !pattern);
  if (whole) return whole.replacement;
  if (cell.type === "null" || cell.type === "blob") return undefined;

  // Every pattern reads the original text, so that one's replacement cannot hide another's match.
  const text = String(cell.value);
  const spans = rules.flatMap((rule) => spansOf(text, rule)).sort((a, b) => a.start - b.start);
  const [first] = spans;
  if (!first) return undefined;
  let redacted = "";
  let hiddenTo = 0;
  for (const span of spans) {
    const continuesRun = span !== first && span.start <= hiddenTo;
    if (!continuesRun) redacted += text.slice(hiddenTo, span.start) + span.replacement;
    hiddenTo = Math.max(hiddenTo, span.end);
  }
  redacted += text.slice(hiddenTo);
  return byteLength(redacted) > cellBytes ? first.replacement : redacted;
}

function spansOf(text: string, { pattern, replacement }: Rule): Span[] {
  const spans: Span[] = [];
  if (!pattern?.test(text)) return spans;
  const matcher = pattern.matcher(text);
  while (matcher.find()) {
    const span = { start: matcher.start(), end: matcher.end(), replacement };
    if (span.end > span.start) spans.push(span);
  }
  return spans;
}
