import type { Authority } from "../access/authority.ts";
import { holds, requireCapability } from "../access/permission.ts";
import type { Clock } from "../clock.ts";
import { type Limits, PROFILES, type Profile } from "../config/limits.ts";
import { invalidRequest } from "../errors.ts";
import type { Attempt } from "../execution/attempt.ts";
import type { Execute, Query } from "../execution/executor.ts";
import type { Planner } from "../planner/planner.ts";
import { isRecord } from "../values/is-record.ts";
import { readParameters } from "../values/parameters.ts";
import { byteLength } from "../values/text.ts";
import type { TypedValue } from "../values/typed-value.ts";
import { readChoice, readInteger, requireOnly } from "./arguments.ts";
import type { Arguments, Operation, Tool } from "./tool.ts";

/** The reply to a SQL request. */
export interface SqlResult {
  readonly query_id: string;
  readonly profile: Profile;
  readonly columns: readonly { readonly name: string; readonly type: "dynamic" }[];
  readonly rows: readonly (readonly TypedValue[])[];
  readonly truncated: boolean;
  readonly complete: boolean;
  readonly source_tables: readonly string[];
  readonly source_rows: number;
  readonly source_bytes: number;
}

/** The semantic and prepared forms of `data__query`. */
export interface ReportingForms {
  /** Their part of the tool's flat schema, apart from `limit`. */
  readonly properties: Readonly<Record<string, object>>;
  /** Authorises and compiles the form that is the attempt's mode. */
  compile(input: Arguments, authority: Authority, attempt: Attempt): Query;
}

export interface QueryToolParts {
  readonly planner: Planner;
  readonly reporting: ReportingForms;
  readonly execute: Execute;
  readonly limits: Limits;
  readonly clock: Clock;
}

const DESCRIPTION = `Run one read-only query, in one of three forms.
SQL (administrators): {sql, parameters?, limit?, profile?}. One SELECT or WITH in the SQLite dialect, whatever the source is: no ::, ILIKE or date_trunc; use CAST, LIKE, strftime, unixepoch. Strings take single quotes. Read each column's unit in data__catalog before converting times. Source rows are budgeted, so compare columns directly with constants in WHERE; LIMIT does not reduce them. Aggregate in SQL: there is no paging.
Semantic: {dataset, dimensions?, measures?, filters?, order_by?, timezone?, limit?}.
Prepared: {report, filters?, limit?}.
Cells are {type, value}; integers are exact decimal strings. Send one query at a time. An error's second block says how to fix the call.`;

export function queryTool({ planner, reporting, execute, limits, clock }: QueryToolParts): Tool {
  function compileSql(input: Arguments, authority: Authority, attempt: Attempt): Query<SqlResult> {
    const { sql, parameters: given = {} } = input;
    if (typeof sql === "string") attempt.sqlBytes = byteLength(sql);
    if (isRecord(given)) attempt.parameterCount = Object.keys(given).length;
    requireOnly(input, "A SQL request", ["sql", "parameters", "limit", "profile"]);
    requireCapability(authority, "admin_sql", clock.now());
    if (typeof sql !== "string") throw invalidRequest("sql is a string.");
    const profile = readChoice(input, "profile", PROFILES) ?? "interactive";
    attempt.profile = profile;
    const limit = readInteger(input, "limit", 1, limits.result_rows) ?? limits.default_result_rows;
    const parameters = readParameters(given, limits.parameters);
    return {
      mode: "sql",
      plan: planner.plan(sql, Object.keys(parameters)),
      parameters,
      profile,
      limit,
      present: ({ columns, rows, truncated, sources }, queryId) => ({
        query_id: queryId,
        profile,
        columns: columns.map((name) => ({ name, type: "dynamic" })),
        rows,
        truncated,
        complete: !truncated,
        source_tables: sources.map(({ table }) => table).sort(),
        source_rows: sources.reduce((sum, source) => sum + (source.rows ?? 0), 0),
        source_bytes: sources.reduce((sum, source) => sum + (source.bytes ?? 0), 0),
      }),
    };
  }

  const { interactive, report } = limits;
  return {
    name: "data__query",
    title: "Query data",
    description: DESCRIPTION,
    inputSchema: {
      type: "object",
      properties: {
        sql: { type: "string", description: "One SQLite SELECT. Write parameters as :name." },
        parameters: {
          type: "object",
          description:
            'By name, such as {"n": {"type": "integer", "value": "42"}}. Types: integer (decimal string), real, text, blob (base64), null.',
          additionalProperties: true,
        },
        profile: {
          type: "string",
          enum: PROFILES,
          description: `SQL only. interactive (default): ${interactive.source_rows} source rows, ${interactive.runtime_seconds} s. report: ${report.source_rows} rows, ${report.runtime_seconds} s.`,
        },
        limit: {
          type: "integer",
          minimum: 1,
          maximum: limits.result_rows,
          description: `Result rows; default ${limits.default_result_rows}.`,
        },
        ...reporting.properties,
      },
      additionalProperties: false,
    },
    permits: (authority) =>
      holds(authority, "admin_sql", clock.now()) || holds(authority, "query", clock.now()),
    prepare(input, authority, attempt) {
      if (attempt.mode === "unknown") throw invalidRequest("Send one of sql, dataset or report.");
      const compile = attempt.mode === "sql" ? compileSql : reporting.compile;
      return operationOf(compile(input, authority, attempt), execute);
    },
  };
}

export function operationOf(query: Query, execute: Execute): Operation {
  return {
    tables: query.plan.tables.map(({ table }) => table),
    run: (call) => execute(query, call),
  };
}
