import { invalidRequest } from "../errors.ts";
import type { Attempt } from "../execution/attempt.ts";
import { isRecord } from "../values/is-record.ts";
import { didYouMean } from "../values/nearest-name.ts";
import { byteLength } from "../values/text.ts";
import type { Arguments, InputSchema } from "./tool.ts";

/** The most that a call's arguments may weigh as JSON, on any transport. */
export const MAX_REQUEST_BYTES = 1024 * 1024;

/**
 * Takes a private copy of a call's arguments, so that what policies and approvers saw is what
 * runs. Function-calling models fill unused properties with empty values; those count as absent.
 */
export function readArguments(given: unknown, schema: InputSchema, attempt: Attempt): Arguments {
  const json = toJson(given ?? {});
  attempt.requestBytes = byteLength(json);
  if (attempt.requestBytes > MAX_REQUEST_BYTES) {
    throw invalidRequest(`The arguments are over ${MAX_REQUEST_BYTES} bytes.`);
  }
  const copy: unknown = JSON.parse(json);
  if (!isRecord(copy)) throw invalidRequest("The arguments must be a JSON object.");
  for (const [name, value] of Object.entries(copy)) {
    if (!Object.hasOwn(schema.properties, name)) throw unknownArgument(name, schema);
    if (isEmpty(value)) delete copy[name];
  }
  return copy;
}

/** Refuses arguments that belong to another form of the tool. */
export function requireOnly(input: Arguments, form: string, allowed: readonly string[]): void {
  const stray = Object.keys(input).find((name) => !allowed.includes(name));
  if (stray)
    throw invalidRequest(`${form} does not take ${stray}. It takes ${allowed.join(", ")}.`);
}

export function readInteger(input: Arguments, name: string, least: number, most: number) {
  const value = input[name];
  if (value === undefined) return undefined;
  if (typeof value !== "number" || !Number.isInteger(value) || value < least || value > most) {
    throw invalidRequest(`${name} is a whole number from ${least} to ${most}.`);
  }
  return value;
}

export function readChoice<T extends string>(
  input: Arguments,
  name: string,
  choices: readonly T[],
) {
  if (input[name] === undefined) return undefined;
  const choice = choices.find((known) => known === input[name]);
  if (!choice) throw invalidRequest(`${name} is one of: ${choices.join(", ")}.`);
  return choice;
}

function toJson(value: unknown): string {
  try {
    return JSON.stringify(value) ?? "null";
  } catch {
    throw invalidRequest("The arguments must be plain JSON, and not deeply nested.");
  }
}

function unknownArgument(name: string, schema: InputSchema) {
  const known = Object.keys(schema.properties);
  const advice = didYouMean(name, known) ?? `It takes: ${known.join(", ") || "none"}.`;
  return invalidRequest(`This tool has no such argument. ${advice}`);
}

export function isEmpty(value: unknown): boolean {
  if (value === undefined || value === null || value === "") return true;
  return typeof value === "object" && Object.keys(value).length === 0;
}
