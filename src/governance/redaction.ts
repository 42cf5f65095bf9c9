import type { RE2JS } from "re2js";
import type { RedactionConfig } from "../config/governance.ts";
import type { Limits } from "../config/limits.ts";
import { ConfigError, SetupError, WeirError } from "../errors.ts";
import { byteLength, foldName } from "../values/text.ts";
import type { TypedValue } from "../values/typed-value.ts";
import { pause } from "../waiting.ts";
import { compilePattern } from "./pattern.ts";

/**
 * Resolves to the same object if it has nothing to redact, and never changes the one it is given.
 * Rejects with `deadline_exceeded` if it takes longer than an interactive query may.
 */
export type Redact = (document: object) => Promise<object>;

/** Work that can be paused wherever it yields. */
type Steps<T> = Generator<void, T>;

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
/** How long redaction may keep other requests waiting at a time. */
const TURN_MS = 5;

/** Throws a `ConfigError` for the first redaction that is mistaken. */
export function compileRedactions(configs: readonly RedactionConfig[], limits: Limits): Redact {
  const rules = configs.map(compileRule);
  return async (document) => {
    if (!isResult(document)) return document;
    const steps = redactResult(document, rules, limits.result_cell_bytes);
    return inTurns(steps, limits.interactive.runtime_seconds);
  };
}

/** A result can hold millions of matches, and the server has only this thread. */
async function inTurns<T>(steps: Steps<T>, seconds: number): Promise<T> {
  const giveUpAt = performance.now() + seconds * 1000;
  do {
    const pauseAt = performance.now() + TURN_MS;
    do {
      const step = steps.next();
      if (step.done) return step.value;
    } while (performance.now() < pauseAt);
    await pause();
  } while (performance.now() < giveUpAt);
  const hint = "The result took too long to redact. Ask for fewer rows or shorter text.";
  throw new WeirError("deadline_exceeded", { detail: "response_controls", hint });
}

function* redactResult(result: Result, rules: readonly Rule[], cellBytes: number): Steps<Result> {
  const rulesOf = result.columns.map(({ name }) => rules.filter((rule) => covers(rule, name)));
  const changed = new Set<number>();
  const rows = result.rows.map((row) => [...row]);
  for (const row of rows) {
    for (const [index, cell] of row.entries()) {
      const value = yield* redactCell(cell, rulesOf[index] ?? [], cellBytes);
      if (value === undefined) continue;
      row[index] = { type: "text", value };
      changed.add(index);
    }
  }
  if (changed.size === 0) return result;
  // A column that now holds replacement text may no longer promise another type.
  const columns = result.columns.map((column, index) =>
    changed.has(index) && column.type !== "text" ? { ...column, type: "dynamic" } : column,
  );
  return { ...result, columns, rows };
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
function* redactCell(
  cell: TypedValue,
  rules: readonly Rule[],
  cellBytes: number,
): Steps<string | undefined> {
  if (rules.length === 0) return undefined;
  const whole = rules.find(({ pattern }) => !pattern);
  if (whole) return whole.replacement;
  if (cell.type === "null" || cell.type === "blob") return undefined;

  // Every pattern reads the original text, so that one's replacement cannot hide another's match.
  const text = String(cell.value);
  const spans: Span[] = [];
  for (const rule of rules) yield* findSpans(text, rule, spans);
  const [first] = spans.sort((a, b) => a.start - b.start);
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

/** Adds a rule's matches to `spans`. Each search is linear, but each may read all of the text. */
function* findSpans(text: string, { pattern, replacement }: Rule, spans: Span[]): Steps<void> {
  yield;
  if (!pattern?.test(text)) return;
  const matcher = pattern.matcher(text);
  while (matcher.find()) {
    const span = { start: matcher.start(), end: matcher.end(), replacement };
    if (span.end > span.start) spans.push(span);
    yield;
  }
}
