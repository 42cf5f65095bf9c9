import type { type } from "arktype";
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";
import { ConfigError, SetupError } from "../errors.ts";
import { shapedValue, type Untyped } from "./shaped-value.ts";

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
): Shape["infer"] {
  return openYaml(text, fileName, shape).value;
}

/** As {@link readYaml}, for a caller that goes on to check more than the shape. */
export function openYaml<Shape extends type.Any>(
  text: string,
  fileName: string,
  shape: Shape,
): YamlDocument<Shape["infer"]> {
  const at = (offset: number, message: string) =>
    new SetupError(`${fileName}, line ${text.slice(0, offset).split("\n").length}: ${message}`);
  const locate = ({ path, message }: ConfigError) =>
    at(offsetOf(parseYaml(text), path), path.length ? `${path.join(".")}: ${message}` : message);

  const document = parseYaml(text);
  const [mistake] = document.errors;
  if (mistake) throw at(mistake.pos[0], `${mistake.message}.`);
  try {
    const untyped: Untyped = document.toJS({ mapAsMap: true, maxAliasCount: 10_000 });
    return { value: shapedValue(untyped, shape), locate };
  } catch (error) {
    if (error instanceof ConfigError) throw locate(error);
    if (error instanceof ReferenceError) throw new SetupError(`${fileName}: ${error.message}.`);
    throw error;
  }
}

/** The syntax tree, with every scalar as text. */
export function parseYaml(text: string): Document {
  return parseDocument(text, {
    schema: "failsafe",
    customTags: ["null"],
    stringKeys: true,
    merge: true,
    // Pretty errors quote the line, which may hold a password.
    prettyErrors: false,
  });
}

/** Where the longest part of `path` that exists is written. */
function offsetOf(document: Document, path: ConfigError["path"]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    if (isAlias(node)) node = node.resolve(document);
    let mark: unknown;
    if (isMap(node)) {
      const pair = node.items.find((item) => isScalar(item.key) && item.key.value === String(key));
      mark = pair?.key;
      node = pair?.value;
    } else if (isSeq(node)) {
      node = node.items[Number(key)];
      mark = node;
    }
    if (!isNode(mark)) break;
    offset = mark.range?.[0] ?? offset;
  }
  return offset;
}
