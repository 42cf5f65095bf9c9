import { type CelInput, celList, celMap } from "@bufbuild/cel";
import type { GovernedCall } from "./governance.ts";
import type { PRINCIPAL_FIELDS, REQUEST_FIELDS } from "./policy-names.ts";

/** What a document that is not a query's result shows, so that one policy can meet every tool. */
const NO_RESULT = { columns: [], rows: [], truncated: false };

/** The variables `request` and `principal`, converted once for all of a stage's policies. */
export function callVariables(call: GovernedCall): Record<string, CelInput> {
  const { kind, subjectId, email, applicationId } = call.authority.principal;
  const request: Record<(typeof REQUEST_FIELDS)[number], unknown> = {
    tool: call.tool,
    arguments: call.arguments,
    tables: call.tables,
    mode: call.attempt.mode,
    profile: call.attempt.profile ?? "",
  };
  const principal: Record<(typeof PRINCIPAL_FIELDS)[number], string> = {
    kind,
    id: subjectId,
    email,
    application: applicationId,
  };
  return { request: fromJson(request), principal: fromJson(principal) };
}

/** The variable `response`. Rows are costly to convert, so only the fields that are read are. */
export function responseVariable(document: object, isRead: (field: string) => boolean): CelInput {
  return mapOf(Object.entries({ ...NO_RESULT, ...document }).filter(([field]) => isRead(field)));
}

/**
 * The library would take plain objects, but it converts them anew on each access, and mistakes
 * one with a key such as `constructor` or `$typeName` for something else.
 */
function fromJson(value: unknown): CelInput {
  switch (typeof value) {
    case "string":
    case "boolean":
      return value;
    case "number":
      return Number.isSafeInteger(value) ? BigInt(value) : value;
    case "object":
      if (value === null) return null;
      if (Array.isArray(value)) return celList(value.map(fromJson));
      return mapOf(Object.entries(value), "type" in value && value.type === "real");
    default:
      return null;
  }
}

/** A real stays a double even when it is whole, so that arithmetic on it has one type. */
function mapOf(entries: readonly [string, unknown][], isReal = false): CelInput {
  const map = new Map<string, CelInput>();
  for (const [key, value] of entries) {
    if (value === undefined) continue;
    map.set(key, isReal && typeof value === "number" ? value : fromJson(value));
  }
  return celMap(map);
}
