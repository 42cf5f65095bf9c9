import { readFileSync } from "node:fs";
import type { type } from "arktype";
import { readYaml, type YamlDocument } from "../../src/config/yaml-document.ts";
import { SetupError } from "../../src/errors.ts";

const decoder = new TextDecoder("utf-8", { fatal: true });

/** Reads a YAML or JSON file as `shape` says. Every mistake is a `SetupError` that names it. */
export function readYamlFile<Shape extends type.Any>(
  path: string,
  shape: Shape,
): YamlDocument<Shape["infer"]> {
  const text = readTextFile(path);
  if (text === undefined) throw new SetupError(`${path} does not exist. Check the path.`);
  return readYaml(text, path, shape);
}

/** A UTF-8 file's text without a byte-order mark, or undefined if there is no such file. */
export function readTextFile(path: string): string | undefined {
  let bytes: Uint8Array;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    throw new SetupError(`Cannot read ${path} (${code}). Check that it is a file you may read.`);
  }
  try {
    return decoder.decode(bytes);
  } catch {
    throw new SetupError(`${path} is not UTF-8 text. Save it with the UTF-8 encoding.`);
  }
}
