import { resolveLimits } from "../../src/config/limits.ts";
import { MAX_JSON_DEPTH } from "../../src/http/request-body.ts";
import { MAX_ENTRIES, MAX_VALUES } from "../../src/semantic/request.ts";
import { MAX_REQUEST_BYTES } from "../../src/tools/arguments.ts";
import { filter } from "../support/callers.ts";
import { rpc } from "../support/http.ts";

const limits = resolveLimits();
const INVALID = "invalid_request";
const ONE = { type: "integer", value: "1" };
const NESTING = 100;
const NAME_BYTES = 64;
const PAGE_ENTRIES = 50;

const tenTimes = (limit, make) => Array.from({ length: 10 * limit }, (_, index) => make(index));
const letters = (limit) => "x".repeat(10 * limit);
const nested = (limit, open, core, close) =>
  open.repeat(10 * limit) + core + close.repeat(10 * limit);

const call = (name, input) => JSON.stringify(rpc("tools/call", { name, arguments: input }));
const sql = (text, rest = {}) => call("data__query", { sql: text, ...rest });
const semantic = (rest) => call("data__query", { dataset: "orders", measures: ["count"], ...rest });
const withParameters = (names) =>
  sql(`SELECT 1 IN (${names.map((name) => `:${name}`)})`, {
    parameters: Object.fromEntries(names.map((name) => [name, ONE])),
  });

const depth = limits.expression_depth;
const cell = 10 * limits.result_cell_bytes;

/**
 * A request at ten times each limit on size or nesting, for a deployment of the semantic tests'
 * shop: its name, its body, and the label or HTTP status that must refuse it.
 */
export const OVERSIZED = [
  ["request body", sql(`SELECT '${letters(MAX_REQUEST_BYTES)}'`), "HTTP 413"],
  ["JSON depth", nested(MAX_JSON_DEPTH, "[", "1", "]"), "HTTP 400"],
  ["SQL text", sql(`SELECT '${letters(limits.sql_bytes)}'`), INVALID],
  ["parameters", withParameters(tenTimes(limits.parameters, (index) => `p${index}`)), INVALID],
  ["parameter name", withParameters([letters(NAME_BYTES)]), INVALID],
  ["operator chain", sql(`SELECT ${tenTimes(depth, () => "1").join(" + ")}`), INVALID],
  ["unary operators", sql(`SELECT ${nested(depth, "NOT ", "1", "")}`), INVALID],
  ["nested calls", sql(`SELECT ${nested(depth, "abs(", "1", ")")}`), INVALID],
  ["nested CASE", sql(`SELECT ${nested(depth, "CASE WHEN 1 THEN ", "1", " END")}`), INVALID],
  ["parentheses", sql(`SELECT ${nested(NESTING, "(", "1", ")")}`), INVALID],
  ["subqueries", sql(nested(NESTING, "SELECT * FROM (", "SELECT 1", ")")), INVALID],
  ["nested CTEs", sql(nested(NESTING, "WITH c AS (", "SELECT 1", ") SELECT * FROM c")), INVALID],
  [
    "compound terms",
    sql(tenTimes(limits.compound_terms, () => "SELECT 1").join(" UNION ")),
    INVALID,
  ],
  ["result rows", sql("SELECT 1", { limit: 10 * limits.result_rows }), INVALID],
  [
    "result columns",
    sql(`SELECT ${tenTimes(limits.result_columns, () => "1")}`),
    "limit_exceeded: compute/result_columns",
  ],
  [
    "column name",
    sql(`SELECT 1 AS ${letters(limits.result_column_name_bytes)}`),
    "limit_exceeded: compute/result_column_name_bytes",
  ],
  ["result cell", sql(`SELECT zeroblob(${cell})`), "limit_exceeded: compute/result_cell_bytes"],
  [
    "result row",
    sql(`SELECT ${Array(20).fill(`printf('%${cell / 20}d', 1)`)}`),
    "limit_exceeded: compute/result_row_bytes",
  ],
  [
    "catalog page",
    call("data__catalog", { schema: "admin_sql", limit: 10 * PAGE_ENTRIES }),
    INVALID,
  ],
  [
    "catalog tables",
    call("data__catalog", { schema: "admin_sql", tables: tenTimes(PAGE_ENTRIES, () => "sales") }),
    INVALID,
  ],
  [
    "filters",
    semantic({ filters: tenTimes(MAX_ENTRIES, () => filter("colour", "eq", "red")) }),
    INVALID,
  ],
  [
    "filter values",
    semantic({ filters: [filter("colour", "in", ...tenTimes(MAX_VALUES, String))] }),
    INVALID,
  ],
];
