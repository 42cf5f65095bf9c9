import type { Parameters, TypedValue } from "../../../../src/values/typed-value.ts";

/** A parameter as it was typed. */
export interface ParameterEntry {
  readonly type: TypedValue["type"];
  readonly text: string;
}

export const BLANK_ENTRY: ParameterEntry = { type: "text", text: "" };

/** Quoted text and comments are matched only so that a colon inside them is passed over. */
const TOKEN =
  /'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?|--[^\n]*|\/\*.*?(?:\*\/|$)|::|:([a-z_]\w*)/gis;

/** The `:name` parameters of a statement, finished or not, in order of first use. */
export function parameterNames(sql: string): string[] {
  return [...new Set([...sql.matchAll(TOKEN)].flatMap(([, name]) => name ?? []))];
}

/** The parameters that `sql` uses. The server judges them, and its hint says what is wrong. */
export function parametersFor(
  sql: string,
  entries: ReadonlyMap<string, ParameterEntry>,
): Parameters {
  return Object.fromEntries(
    parameterNames(sql).map((name) => [name, encode(entries.get(name) ?? BLANK_ENTRY)]),
  );
}

function encode({ type, text }: ParameterEntry): TypedValue {
  switch (type) {
    case "null":
      return { type, value: null };
    case "text":
      return { type, value: text };
    case "real":
      // `Number` would read an empty field as zero.
      return { type, value: text.trim() === "" ? Number.NaN : Number(text) };
    default:
      return { type, value: text.trim() };
  }
}
