/**
 * Times semantic requests against the SQL that an administrator would write for the same answer.
 * Both go through `callTool`, in turns, so that drift in the machine's speed affects them alike.
 * Each request is repeated, so both sides find their statement already compiled.
 *
 *   node --import tsx bench/semantic.ts [ROWS…]
 */
import assert from "node:assert/strict";
import process from "node:process";
import { OPERATOR } from "../test/support/accounts.ts";
import { fieldNames, filter, scopeOf } from "../test/support/callers.ts";
import { deploy, plainRows, typed } from "../test/support/deployment.ts";
import { series } from "../test/support/series.ts";
import { timeInTurns } from "./support/timing.ts";

const TARGET = 1.1;
const SECONDS_PER_CASE = 2;
const LEAST_ROUNDS = 11;
const CUSTOMERS = 50;
const YEAR_START = Date.UTC(2025, 0) / 1000;
const JULY = Date.UTC(2025, 6) / 1000;
/** Berlin's summer time in that one year. */
const IN_SUMMER = `created >= ${Date.UTC(2025, 2, 30, 1) / 1000} AND created < ${Date.UTC(2025, 9, 26, 1) / 1000}`;

const schemaOf = (rows) => `
  CREATE TABLE customers (id INTEGER PRIMARY KEY, region TEXT);
  CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER, status TEXT, micros INTEGER,
    created INTEGER, written TEXT
  );
  ${series(rows)}
  INSERT INTO orders
  SELECT i, i * 7 % ${CUSTOMERS} + 1, 'status-' || (i * 13 % 5), i * 7919 % 90000000,
         ${YEAR_START} + i * 104729 % (365 * 86400), NULL
  FROM n;
  UPDATE orders SET written = strftime('%Y-%m-%dT%H:%M:%SZ', created, 'unixepoch');
  INSERT INTO customers SELECT id, 'region-' || (id % 4) FROM orders WHERE id <= ${CUSTOMERS};`;

const ORDERS = {
  table: "orders",
  profile: "report",
  joins: { customer: { table: "customers", column: "customer_id", references: "id" } },
  dimensions: {
    id: { column: "id", type: "integer" },
    status: { column: "status", type: "text" },
    placed_at: { column: "created", type: "timestamp", unit: "unix_seconds" },
    written_at: { column: "written", type: "timestamp" },
    region: { column: "customer.region", type: "text" },
  },
  measures: {
    count: { aggregate: "count" },
    revenue: { aggregate: "sum", column: "micros", divide_by: 1_000_000 },
  },
};

const CASES = {
  "group by a column": {
    request: { dimensions: ["status"], measures: ["count", "revenue"] },
    sql: "SELECT status, count(*), sum(micros) / 1e6 FROM orders GROUP BY 1 ORDER BY 1",
  },
  "group by month": {
    request: { dimensions: ["placed_at:month"], measures: ["revenue"] },
    sql: `SELECT strftime('%Y-%m-01', created, 'unixepoch'), sum(micros) / 1e6
          FROM orders GROUP BY 1 ORDER BY 1`,
  },
  "group date text by month": {
    request: { dimensions: ["written_at:month"], measures: ["revenue"] },
    sql: "SELECT strftime('%Y-%m-01', written), sum(micros) / 1e6 FROM orders GROUP BY 1 ORDER BY 1",
  },
  // Date text may have offsets, so SQL that is right for the same data has to parse it too.
  "filter by date text": {
    request: { measures: ["revenue"], filters: [filter("written_at", "gte", "2025-07-01")] },
    sql: "SELECT sum(micros) / 1e6 FROM orders WHERE unixepoch(written) >= :since",
    parameters: { since: BigInt(JULY) },
  },
  "group by month in a zone": {
    request: { dimensions: ["placed_at:month"], measures: ["revenue"], timezone: "Europe/Berlin" },
    sql: `SELECT strftime('%Y-%m-01', created + iif(${IN_SUMMER}, 7200, 3600), 'unixepoch'),
                 sum(micros) / 1e6
          FROM orders GROUP BY 1 ORDER BY 1`,
  },
  "join and filter by time": {
    request: {
      dimensions: ["region"],
      measures: ["revenue"],
      filters: [filter("placed_at", "gte", "2025-07-01")],
    },
    sql: `SELECT region, sum(micros) / 1e6
          FROM orders LEFT JOIN customers ON customers.id = customer_id
          WHERE created >= :since GROUP BY 1 ORDER BY 1`,
    parameters: { since: BigInt(JULY) },
  },
  "under a row policy": {
    policy: [filter("region", "eq", "region-1")],
    request: { dimensions: ["status"], measures: ["revenue"] },
    sql: `SELECT status, sum(micros) / 1e6
          FROM orders JOIN customers ON customers.id = customer_id
          WHERE region = :region GROUP BY 1 ORDER BY 1`,
    parameters: { region: "region-1" },
  },
  "look up one row": {
    request: { dimensions: ["status"], filters: [filter("id", "eq", "500")] },
    sql: "SELECT status FROM orders WHERE id = :id",
    parameters: { id: 500n },
  },
};

async function measure(rows) {
  const config = { datasets: { orders: ORDERS }, "limits.report.source_rows": rows + CUSTOMERS };
  await using deployment = await deploy({ schema: schemaOf(rows), config });
  const { accounts, grants } = deployment.services.access;
  const { id } = await accounts.find(deployment.email);
  const call = (input) => deployment.weir.callTool(deployment.token, "data__query", input);
  const results = [];
  for (const [name, { request, sql, parameters = {}, policy }] of Object.entries(CASES)) {
    const capabilities = ["query", "admin_sql"];
    const scope = scopeOf("orders", fieldNames(ORDERS), policy, { capabilities });
    await grants.set(OPERATOR, id, scope);
    const semantic = () => call({ dataset: "orders", ...request });
    const written = () => call({ sql, parameters: typed(parameters), profile: "report" });
    assert.deepEqual(plainRows(await semantic()), plainRows(await written()), name);
    const [semanticMs, sqlMs] = await timeInTurns(
      [semantic, written],
      LEAST_ROUNDS,
      SECONDS_PER_CASE,
    );
    results.push({
      rows,
      case: name,
      "semantic ms": Number(semanticMs.toFixed(3)),
      "SQL ms": Number(sqlMs.toFixed(3)),
      ratio: Number((semanticMs / sqlMs).toFixed(3)),
    });
  }
  return results;
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 1_000_000];
const results = [];
for (const rows of sizes) results.push(...(await measure(rows)));
console.table(results);
const met = results.filter(({ ratio }) => ratio <= TARGET).length;
console.log(`${met} of ${results.length} cases are within the target ratio of ${TARGET}.`);
