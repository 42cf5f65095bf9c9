import { ConfigError } from "../errors.ts";
import { yamlScalar } from "./draft-text.ts";
import { type Outline, yamlOutline } from "./yaml-outline.ts";

/** Entries for the `exclude` of the mapping at `path`. */
export interface NewExclusions {
  readonly path: readonly string[];
  readonly entries: readonly (readonly [name: string, reason: string])[];
}

interface Splice {
  readonly at: number;
  readonly removes?: number;
  readonly text: string;
}

/** A blank line, a comment, or a document marker. */
const BETWEEN_ENTRIES = /^(\.\.\.|---)?\s*(#|$)/;

/** Adds exclusions to the text of `weir.yaml`, and leaves every other character as it is. */
export function withExclusions(text: string, additions: readonly NewExclusions[]): string {
  const root = yamlOutline(text);
  const newline = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  const lineStart = (offset: number) =>
    Math.max(text.lastIndexOf("\n", offset - 1), text.lastIndexOf("\r", offset - 1)) + 1;

  /** Lines that follow a value, before the blank lines and comments that lead to the next. */
  function after(value: Outline | undefined, indent: string, lines: readonly string[]): Splice {
    let at = value?.next === undefined ? text.length : lineStart(value.next);
    for (;;) {
      while (/[\r\n]/.test(text[at - 1] ?? "")) at -= 1;
      const start = lineStart(at);
      if (!value || start < value.end || !BETWEEN_ENTRIES.test(text.slice(start, at))) break;
      at = start;
    }
    return { at, text: lines.map((line) => `${newline}${indent}${line}`).join("") };
  }

  function indentOf(mapping: Outline | undefined): string {
    const [first] = mapping?.children.values() ?? [];
    return first ? (/^ */.exec(text.slice(lineStart(first.start), first.start))?.[0] ?? "") : "";
  }

  function splicesFor({ path, entries }: NewExclusions): Splice[] {
    const parent = path.reduce(
      (node: Outline | undefined, key) => node?.children.get(key)?.value,
      root,
    );
    const exclude = parent?.children.get("exclude")?.value;
    const target = exclude ?? parent;
    if (target?.kind === "alias" || (path.length > 0 && !parent)) {
      throw new ConfigError(path, "An alias cannot be edited. Write its contents out here.");
    }
    const lines = entries.map(([name, reason]) => `${yamlScalar(name)}: ${yamlScalar(reason)}`);
    // JSON is also YAML, so a config that is written as JSON stays JSON.
    const json = JSON.stringify(Object.fromEntries(entries));
    if (target?.kind === "flow") {
      const added = exclude ? json.slice(1, -1) : `"exclude": ${json}`;
      return [{ at: target.start + 1, text: target.children.size > 0 ? `${added}, ` : added }];
    }
    if (exclude?.kind === "block") return [after(exclude, indentOf(exclude), lines)];
    if (exclude && exclude.end > exclude.start && exclude.start >= 0) {
      return [{ at: exclude.start, removes: exclude.end - exclude.start, text: json }];
    }
    const nested = lines.map((line) => `  ${line}`);
    return [after(target, indentOf(parent), exclude ? nested : ["exclude:", ...nested])];
  }

  // Where two meet, as at the end of the last table, the deeper one has to come first.
  const splices = additions
    .toSorted((a, b) => b.path.length - a.path.length)
    .flatMap(splicesFor)
    .sort((a, b) => a.at - b.at);
  let result = "";
  let copied = 0;
  for (const { at, removes = 0, text: added } of splices) {
    result += text.slice(copied, at) + added;
    copied = at + removes;
  }
  return result + text.slice(copied);
}
