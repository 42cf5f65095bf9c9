import { type Authority, FILTER_OPERATORS } from "../access/authority.ts";
import { holds } from "../access/permission.ts";
import type { Clock } from "../clock.ts";
import { DIRECTIONS } from "../config/datasets.ts";
import type { Limits } from "../config/limits.ts";
import type { Attempt } from "../execution/attempt.ts";
import type { Execute, Query } from "../execution/executor.ts";
import { GRAINS } from "../semantic/grain.ts";
import { inRequest } from "../semantic/misfit.ts";
import type { Reporting } from "../semantic/reporting.ts";
import { readReportRequest, readSemanticRequest } from "../semantic/request.ts";
import { readInteger, requireOnly } from "./arguments.ts";
import { operationOf, type ReportingForms } from "./query-tool.ts";
import type { Arguments, Tool } from "./tool.ts";

const COACHING_REPORT = "coaching_context";

const STRING = { type: "string" } as const;
const STRINGS = { type: "array", items: STRING } as const;

const objects = (properties: object, required: readonly string[]) => ({
  type: "array",
  items: { type: "object", properties, required },
});

const SEMANTIC_PROPERTIES = {
  dataset: STRING,
  dimensions: STRINGS,
  measures: STRINGS,
  filters: objects({ field: STRING, op: { ...STRING, enum: FILTER_OPERATORS }, values: STRINGS }, [
    "field",
    "op",
  ]),
  order_by: objects({ field: STRING, direction: { ...STRING, enum: DIRECTIONS } }, ["field"]),
  timezone: STRING,
};

/** Only `data__query` describes them, to keep the list of tools short. */
const DESCRIPTIONS: Record<keyof typeof SEMANTIC_PROPERTIES, string> = {
  dataset: "From data__catalog {}.",
  dimensions: `A timestamp takes a grain, as in placed_at:month (${GRAINS.join(", ")}).`,
  measures: "With none, rows are listed.",
  filters: "All must hold. Times: 2026-01-31, RFC 3339 or now-30d.",
  order_by: "Default: the dimensions.",
  timezone: "IANA name; default UTC.",
};

export interface ReportingToolParts {
  readonly execute: Execute;
  readonly reporting: Reporting;
  readonly limits: Limits;
  readonly clock: Clock;
}

/** The semantic and prepared forms of `data__query`. */
export function reportingForms(reporting: Reporting): ReportingForms {
  const described = Object.entries(DESCRIPTIONS).map(([name, description]) => [
    name,
    { ...SEMANTIC_PROPERTIES[name as keyof typeof DESCRIPTIONS], description },
  ]);
  return {
    properties: { ...Object.fromEntries(described), report: STRING },
    compile(input, authority, attempt) {
      if (attempt.mode === "prepared") return compilePrepared(reporting, input, authority, attempt);
      const query = reporting.semanticQuery(readSemantic(reporting, input), authority);
      attempt.profile = query.profile;
      return query;
    },
  };
}

/** `data__explain_query`, and `data__coaching_context` where the config defines its report. */
export function reportingTools({ reporting, execute, limits, clock }: ReportingToolParts): Tool[] {
  const limit = { type: "integer", minimum: 1, maximum: limits.result_rows };
  const explain: Tool = {
    name: "data__explain_query",
    title: "Explain a semantic request",
    description:
      "Check a semantic data__query request without reading data: its fields, types, scope and limits. Takes no SQL.",
    inputSchema: {
      type: "object",
      properties: { ...SEMANTIC_PROPERTIES, limit },
      additionalProperties: false,
    },
    permits: (authority) => holds(authority, "query", clock.now()),
    prepare(input, authority) {
      const explanation = reporting.explain(readSemantic(reporting, input), authority);
      return { tables: [], run: () => explanation };
    },
  };
  const coaching: Tool = {
    name: "data__coaching_context",
    title: "Coaching context",
    description: `Run the prepared report ${COACHING_REPORT}.`,
    inputSchema: { type: "object", properties: { limit }, additionalProperties: false },
    permits: (authority) => reporting.offersReport(COACHING_REPORT, authority),
    prepare(input, authority, attempt) {
      const request = { ...input, report: COACHING_REPORT };
      return operationOf(compilePrepared(reporting, request, authority, attempt), execute);
    },
  };
  return reporting.definesReport(COACHING_REPORT) ? [explain, coaching] : [explain];
}

function readSemantic(reporting: Reporting, input: Arguments) {
  requireOnly(input, "A semantic request", [...Object.keys(SEMANTIC_PROPERTIES), "limit"]);
  const limit = readInteger(input, "limit", 1, reporting.mostRows);
  return { ...inRequest(() => readSemanticRequest(input)), limit };
}

function compilePrepared(
  reporting: Reporting,
  input: Arguments,
  authority: Authority,
  attempt: Attempt,
): Query {
  requireOnly(input, "A prepared request", ["report", "filters", "limit"]);
  const limit = readInteger(input, "limit", 1, reporting.mostRows);
  const request = { ...inRequest(() => readReportRequest(input)), limit };
  if (reporting.definesReport(request.report)) attempt.template = request.report;
  const query = reporting.preparedQuery(request, authority);
  attempt.profile = query.profile;
  return query;
}
