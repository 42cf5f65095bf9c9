import { SetupError } from "../../src/errors.ts";
import type { Parameters, TypedValue } from "../../src/values/typed-value.ts";

const ASSIGNMENT = /^:?([^:=]+)(?::([^=]*))?=(.*)$/s;
const INTEGER = /^(0|-?[1-9]\d*)$/;
const DECIMAL = /^-?(0|[1-9]\d*)\.\d+$/;
const ANY_REAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/**
 * Reads `--param` values: `name=value`, or `name:type=value`. Only plain numbers are taken for
 * numbers, so that a code such as `007` or `1e5` stays text. The gateway checks the result.
 */
export function readAssignments(assignments: readonly string[]): Parameters {
  const parameters = new Map<string, TypedValue>();
  for (const assignment of assignments) {
    const [, name, type, text = ""] = ASSIGNMENT.exec(assignment) ?? [];
    if (name === undefined) throw new SetupError("Write --param name=value, or name:type=value.");
    if (parameters.has(name)) throw new SetupError(`--param ${name} is given twice.`);
    parameters.set(name, typedValue(name, type ?? typeOf(text), text));
  }
  return Object.fromEntries(parameters);
}

function typeOf(text: string): TypedValue["type"] {
  if (INTEGER.test(text)) return "integer";
  return DECIMAL.test(text) ? "real" : "text";
}

function typedValue(name: string, type: string, text: string): TypedValue {
  switch (type) {
    case "integer":
    case "text":
    case "blob":
      return { type, value: text };
    case "real":
      if (ANY_REAL.test(text)) return { type, value: Number(text) };
      throw new SetupError(`--param ${name} is not a number such as 1.5.`);
    case "null":
      if (text === "") return { type, value: null };
      throw new SetupError(`A null has no value. Write --param ${name}:null=`);
    default:
      throw new SetupError(`The type of --param ${name} is integer, real, text, blob or null.`);
  }
}
