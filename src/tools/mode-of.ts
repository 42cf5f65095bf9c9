import type { ToolName } from "../access/authority.ts";
import type { Mode } from "../execution/attempt.ts";
import { isRecord } from "../values/is-record.ts";
import { isEmpty } from "./arguments.ts";

const MODE_OF_TOOL: Record<Exclude<ToolName, "data__query">, Mode> = {
  data__catalog: "catalog",
  data__explain_query: "explain",
  data__coaching_context: "prepared",
  data__approvals: "approvals",
};

/** The argument that picks each form of `data__query`, in order of precedence. */
const FORMS = [
  ["sql", "sql"],
  ["report", "prepared"],
  ["dataset", "semantic"],
] as const;

/** The form that a call asks for. It is told before any check, so that refused calls have one too. */
export function modeOf(tool: ToolName, given: unknown): Mode {
  if (tool !== "data__query") return MODE_OF_TOOL[tool];
  const form = isRecord(given) ? FORMS.find(([name]) => !isEmpty(given[name])) : undefined;
  return form?.[1] ?? "unknown";
}
