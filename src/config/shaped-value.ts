import { type } from "arktype";
import { ConfigError, type Path } from "../errors.ts";
import { didYouMean } from "../values/nearest-name.ts";
import { childSchema, choicesOf, expectation, type JsonSchema } from "./json-schema.ts";
import { orderedRecord } from "./ordered-record.ts";
import { Blank, type Untyped } from "./untyped-yaml.ts";

const NUMBER = /^[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

/**
 * Reads a value as its shape says. The shape decides each scalar's type, not its spelling, so a
 * column called `010` or `true` keeps its name. Throws a `ConfigError` for the first mistake.
 */
export function shapedValue<Shape extends type.Any>(given: Untyped, shape: Shape): Shape["infer"] {
  const schema = shape.toJsonSchema() as JsonSchema;
  const checked: unknown = shape(convert(given, schema, []));
  if (!(checked instanceof type.errors)) return checked;
  // arktype's own messages would quote the descriptions, which are written for editors.
  const path = [...(checked.issues[0]?.path ?? [])].filter((key) => typeof key !== "symbol");
  const expected = path.reduce((parent: JsonSchema, key) => childSchema(parent, key) ?? {}, schema);
  throw mustBe(path, expected);
}

function convert(given: Untyped, declared: JsonSchema, path: Path): unknown {
  // Where text is one of the choices it wins, since it loses no digit.
  const branches = declared.anyOf?.filter((branch) => fits(given, branch)) ?? [];
  const schema = branches.find((branch) => branch.type === "string") ?? branches[0] ?? declared;
  if (given instanceof Blank) return convertBlank(given, schema, path);
  if (!fits(given, schema)) throw mustBe(path, declared);
  if (typeof given === "string") return convertScalar(given, schema);
  if (given instanceof Map) return convertMapping(given, schema, path);
  return given.map((item, index) => convert(item, schema.items ?? {}, [...path, index]));
}

function convertBlank({ spelling }: Blank, schema: JsonSchema, path: Path): unknown {
  if (schema.type === "object") return convertMapping(new Map(), schema, path);
  if (spelling === "" || !fits(spelling, schema)) throw mustBe(path, schema);
  throw new ConfigError(path, `${spelling} means no value. Remove it, or quote it as text.`);
}

function fits(given: Untyped, schema: JsonSchema): boolean {
  switch (schema.type) {
    case "object":
      return given instanceof Map;
    case "array":
      return Array.isArray(given);
    case "boolean":
      return typeof given === "string" && /^(true|false)$/i.test(given);
    case "integer":
    case "number":
      return typeof given === "string" && NUMBER.test(given);
    case "string":
      return typeof given === "string";
    default:
      return !schema.anyOf;
  }
}

function convertScalar(given: string, schema: JsonSchema): unknown {
  if (schema.type === "boolean") return given.toLowerCase() === "true";
  if (schema.type === "integer" || schema.type === "number") {
    return Number(given.replaceAll("_", ""));
  }
  const isGiven = (choice: unknown) => String(choice).toLowerCase() === given.toLowerCase();
  return choicesOf(schema)?.find(isGiven) ?? given;
}

function convertMapping(given: Map<string, Untyped>, schema: JsonSchema, path: Path) {
  const entries: [string, unknown][] = [];
  for (const [key, value] of given) {
    const child = childSchema(schema, key);
    if (!child) throw unknownKey([...path, key], value, schema);
    if (schema.properties && isLeftBlank(value, child)) continue;
    entries.push([key, convert(value, child, [...path, key])]);
  }
  const missing = schema.required?.find((name) => !entries.some(([key]) => key === name));
  if (missing) {
    const expected = expectation(childSchema(schema, missing) ?? {});
    throw new ConfigError(path, `Add ${missing}: it must be ${expected}.`);
  }
  return orderedRecord(entries);
}

/** An empty text or section, as when all of its lines are commented out, counts as absent. */
function isLeftBlank(given: Untyped, { type: kind }: JsonSchema): boolean {
  if (!(given instanceof Blank)) return false;
  return kind === "object" || kind === "array" || (kind === "string" && given.spelling === "");
}

function mustBe(path: Path, schema: JsonSchema): ConfigError {
  return new ConfigError(path, `This must be ${expectation(schema)}.`);
}

function unknownKey(path: Path, value: Untyped, schema: JsonSchema): ConfigError {
  const key = String(path.at(-1));
  const known = Object.keys(schema.properties ?? {});
  const patterns = Object.keys(schema.patternProperties ?? {});
  const suggestion = didYouMean(key, known);
  let advice = `The keys here are: ${known.join(", ")}.`;
  if (patterns.length > 0) advice = `A name here must match ${patterns.join(" or ")}.`;
  else if (/:\S/.test(key)) advice = "Put a space after the colon.";
  else if (suggestion) advice = suggestion;
  else if (value instanceof Blank) advice += " Inside { }, text with a comma needs quotes.";
  return new ConfigError(path, `Unknown key. ${advice}`);
}
