import type { type } from "arktype";
import { YAMLException } from "js-yaml";
import { ConfigError, type Path, SetupError } from "../errors.ts";
import { shapedValue } from "./shaped-value.ts";
import { Blank, untypedYaml } from "./untyped-yaml.ts";
import { yamlOutline } from "./yaml-outline.ts";

/** A checked YAML or JSON document. */
export interface YamlDocument<Value> {
  readonly value: Value;
  /** Adds the file and line to a mistake that is found in `value` later. */
  locate(error: ConfigError): SetupError;
}

/** Reads YAML or JSON as `shape` says. A mistake is a `SetupError` that names its line. */
export function readYaml<Shape extends type.Any>(
  text: string,
  fileName: string,
  shape: Shape,
): YamlDocument<Shape["infer"]> {
  const at = (offset: number, message: string) => {
    const line = text.slice(0, offset).split(/\r\n?|\n/).length;
    return new SetupError(`${fileName}, line ${line}: ${message}`);
  };
  const locate = ({ path, message }: ConfigError) =>
    at(offsetOf(text, path), path.length > 0 ? `${path.join(".")}: ${message}` : message);

  try {
    const [document = new Blank(""), ...others] = untypedYaml(text);
    if (others.some((other) => !(other instanceof Blank))) {
      throw new SetupError(`${fileName} holds several documents. Remove the --- between them.`);
    }
    return { value: shapedValue(document, shape), locate };
  } catch (error) {
    for (const [pattern, advice] of PASTING_MISTAKES) {
      const offset = text.search(pattern);
      if (offset >= 0) throw at(offset, advice);
    }
    if (error instanceof ConfigError) throw locate(error);
    // Not its message, which quotes nearby lines, and one of those may hold a password.
    if (error instanceof YAMLException) throw at(error.mark?.position ?? 0, syntaxAdvice(error));
    throw error;
  }
}

/** Runs a check of a document's value, and names the file and line of any mistake that it finds. */
export function located<T>(locate: YamlDocument<unknown>["locate"], check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof ConfigError ? locate(error) : error;
  }
}

/** Marks of text that was copied from a page. The errors that they cause point elsewhere. */
const PASTING_MISTAKES: readonly (readonly [RegExp, string])[] = [
  [/^```/m, "Remove the ``` lines, which are Markdown and not YAML."],
  [/^[ -]*([\w.]+:)?\u00a0/m, "This line has a no-break space. Replace it with a plain one."],
];

const SYNTAX_ADVICE: readonly (readonly [RegExp, string])[] = [
  [/duplicated/, "Remove one of the two."],
  [/tab char/, "Indent with spaces."],
  [/escape|hexadecimal/, "Put text with a backslash in single quotes."],
  [/null byte|non-printable/, "Save the file as UTF-8 text."],
];

function syntaxAdvice({ reason }: YAMLException): string {
  const advice =
    SYNTAX_ADVICE.find(([pattern]) => pattern.test(reason))?.[1] ??
    'Check the indentation and brackets, and quote text that holds ": " or starts with a symbol.';
  return `Not valid YAML: ${reason}. ${advice}`;
}

/** Where the longest part of `path` that exists is written. */
function offsetOf(text: string, path: Path): number {
  let node = yamlOutline(text);
  let offset = Math.max(node?.start ?? 0, 0);
  for (const key of path) {
    const child = node?.children.get(String(key));
    offset = Math.max(offset, child?.start ?? 0);
    node = child?.value;
  }
  return offset;
}
