import { invalidRequest } from "../errors.ts";
import { isInt64 } from "./integers.ts";
import { isRecord } from "./is-record.ts";
import { type Parameters, type TypedValue, VALUE_TYPES } from "./typed-value.ts";

const NAME = /^[A-Za-z_][A-Za-z0-9_]{0,63}$/;
const CANONICAL_INTEGER = /^(0|-?[1-9][0-9]{0,18})$/;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const LONE_SURROGATE = /\p{Surrogate}/u;

const ENCODINGS: Record<TypedValue["type"], { fits(value: unknown): boolean; rule: string }> = {
  integer: {
    fits: (value) =>
      typeof value === "string" && CANONICAL_INTEGER.test(value) && isInt64(BigInt(value)),
    rule: 'An integer is a decimal string in the signed 64-bit range, such as "-42", with no leading zero or plus sign.',
  },
  real: { fits: Number.isFinite, rule: "A real is a finite JSON number." },
  text: {
    fits: (value) => typeof value === "string" && !LONE_SURROGATE.test(value),
    rule: "Text is a JSON string of valid Unicode.",
  },
  blob: {
    fits: (value) => typeof value === "string" && value.length % 4 === 0 && BASE64.test(value),
    rule: "A blob is a string in standard, padded base64.",
  },
  null: { fits: (value) => value === null, rule: "The value of a null is JSON null." },
};

/** Checks a caller's `parameters`. Hints give a parameter's position, never its name or value. */
export function readParameters(input: unknown, maxCount: number): Parameters {
  if (!isRecord(input)) {
    throw invalidRequest('parameters is an object: {"name": {"type": "integer", "value": "42"}}.');
  }
  const names = Object.keys(input);
  if (names.length > maxCount) throw invalidRequest(`Send at most ${maxCount} parameters.`);
  names.forEach((name, index) => {
    const fault = NAME.test(name)
      ? faultOf(input[name])
      : "A name is up to 64 ASCII letters, digits and underscores, does not start with a digit, and is written without its colon.";
    if (fault) throw invalidRequest(`Parameter ${index + 1}: ${fault}`);
  });
  return input as Parameters;
}

function faultOf(cell: unknown): string | undefined {
  if (!isRecord(cell) || Object.keys(cell).length !== 2 || !("value" in cell)) {
    return 'A value has exactly a type and a value, such as {"type": "text", "value": "north"}.';
  }
  const type = VALUE_TYPES.find((known) => known === cell.type);
  if (!type) return `The type is one of ${VALUE_TYPES.join(", ")}.`;
  return ENCODINGS[type].fits(cell.value) ? undefined : ENCODINGS[type].rule;
}
