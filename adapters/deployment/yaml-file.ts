import type { type } from "arktype";
import { readYaml, type YamlDocument } from "../../src/config/yaml-document.ts";
import { SetupError } from "../../src/errors.ts";
import { readTextFile } from "./text-file.ts";

/** Reads a YAML or JSON file as `shape` says. Every mistake is a `SetupError` that names it. */
export function readYamlFile<Shape extends type.Any>(
  path: string,
  shape: Shape,
): YamlDocument<Shape["infer"]> {
  const text = readTextFile(path);
  if (text === undefined) throw new SetupError(`${path} does not exist. Check the path.`);
  return readYaml(text, path, shape);
}
