import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { systemClock } from "../../src/clock.ts";
import { EVIDENCE_PUBLICATION } from "../../src/evidence/publication.ts";
import { OPERATOR, openLogin } from "../support/accounts.ts";
import { deploy, refused, typed, writeSqlite } from "../support/deployment.ts";
import { series } from "../support/series.ts";
import { everythingIn, stateTest } from "../support/state.ts";
import { eventually } from "../support/waiting.ts";
import { DAY, HOUR, manualClock, SECOND } from "./harness.ts";

const MARKER = "marker_7f3a91";
const PAGE = readFileSync(new URL("../../docs/evidence.md", import.meta.url), "utf8");
const RECIPES = new Map(
  [...PAGE.matchAll(/^### (.+)\n[^#`]*(?:`\w+`[^#`]*)*```sql\n([^`]+)```/gm)].map(
    ([, title, sql]) => [title, sql],
  ),
);

const within = (column) => `${column} >= :from_ns AND ${column} < :to_ns`;
const HOURLY_OUTCOMES = `
  SELECT bucket_start AS hour, mode, outcome, sum(attempts) FROM data_query_rollups
  WHERE ${within("bucket_start")} AND granularity = 'hour'
  GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`;
const AUDIT_JOIN = `
  WITH audited (tenant_id, attempt_id, audit_event_id, copies) AS (
    SELECT data_tenant_id, data_attempt_id, data_audit_event_id, count(*)
    FROM (SELECT * FROM audit_events WHERE data_audit_role = 'request') GROUP BY 1, 2, 3
  )
  SELECT attempt_id, query_id, outcome, copies
  FROM data_query_executions LEFT JOIN audited USING (tenant_id, attempt_id, audit_event_id)
  WHERE ${within("received_at")}`;

const SCHEMA = `
  CREATE TABLE orders (id INTEGER PRIMARY KEY, owner TEXT);
  INSERT INTO orders VALUES (1, 'admin@example.com'), (2, 'dev-017@example.com');
  CREATE TABLE payroll (id INTEGER PRIMARY KEY);
  CREATE TABLE events AS
  ${series(3000)} SELECT i FROM n`;
const CONFIG = {
  "limits.interactive.source_rows": 2000,
  policies: [
    { name: "payroll", when: '"payroll" in request.tables', action: "deny" },
    { name: "watch", when: '"orders" in request.tables', action: "audit" },
    {
      name: "salaries",
      stage: "response",
      when: 'request.mode == "sql" && response.columns.exists(c, c.name == "salary")',
      action: "deny",
    },
  ],
};

/** Eleven calls that end in different ways. Returns the first one's result. */
async function mixedTraffic({ query, weir, token }) {
  const parameters = typed({ [MARKER]: MARKER });
  const first = await query(`SELECT id, '${MARKER}' FROM orders WHERE owner <> :${MARKER}`, {
    parameters,
  });
  await query("SELECT COUNT(*) FROM orders");
  await weir.callTool(token, "data__catalog", {});
  await refused(query(`SELECT ${MARKER} FROM ${MARKER}`), "invalid_request");
  await refused(query(`SELECT json('${MARKER}')`), "invalid_request");
  await refused(query("SELECT SUM(i) FROM events"), "limit_exceeded: source_read/source_rows");
  await refused(query("SELECT * FROM payroll"), "policy_denied");
  await refused(query("SELECT 1 AS salary"), "response_blocked");
  await refused(weir.callTool(token, MARKER, { [MARKER]: 1 }), "invalid_request");
  await refused(weir.callTool(token, "data__query", { report: MARKER }), "access_denied");
  await refused(weir.callTool(MARKER, "data__query", { sql: "SELECT 1" }), "access_denied");
  return first;
}

stateTest("evidence of mixed traffic, read through SQL", async (store, t) => {
  const wall = manualClock(systemClock.now());
  const options = { clock: { now: wall.now, elapsed: systemClock.elapsed } };
  await using site = await deploy({
    schema: SCHEMA,
    state: store.setting,
    config: CONFIG,
    options,
  });
  const first = await mixedTraffic(site);
  const receivedAt = wall.now();
  const hour = receivedAt - (receivedAt % HOUR);
  const day = receivedAt - (receivedAt % DAY);
  // The queries below are attempts too. They fall on the next day, outside the period.
  wall.advance(DAY);
  const parameters = typed({ from_ns: day, to_ns: day + DAY });
  const inPeriod = (sql) => site.rows(sql, sql.includes(":from_ns") ? { parameters } : {});
  const PERIOD = within("received_at");
  const FIRST = `attempt_id IN (
    SELECT attempt_id FROM data_query_executions WHERE query_id = '${first.query_id}')`;

  await t.test("the hourly chart counts every call once", async () => {
    assert.deepEqual(await inPeriod(HOURLY_OUTCOMES), [
      [hour, "catalog", "completed", 1n],
      [hour, "prepared", "access_denied", 1n],
      [hour, "sql", "access_denied", 1n],
      [hour, "sql", "completed", 3n],
      [hour, "sql", "invalid_request", 2n],
      [hour, "sql", "limit_exceeded", 1n],
      [hour, "sql", "policy_denied", 1n],
      [hour, "unknown", "invalid_request", 1n],
    ]);
  });

  await t.test("the audit join has one row for each attempt", async () => {
    const rows = await inPeriod(AUDIT_JOIN);
    assert.equal(new Set(rows.map(([attempt]) => attempt)).size, 11);
    assert.deepEqual(
      rows.map((row) => row[3]),
      Array(11).fill(1n),
    );
    assert.equal(rows.find(([, queryId]) => queryId === first.query_id)[2], "completed");
  });

  await t.test("a failure names its stage, and a blocked response is still completed", async () => {
    const rows = await inPeriod(`
      SELECT outcome, reason, failure_stage, failure_reason, response_state, query_id IS NOT NULL
      FROM data_query_executions
      WHERE ${PERIOD} AND reason IN ('resource_limit', 'response_blocked', 'policy_denied')
      ORDER BY 1`);
    assert.deepEqual(
      rows.map((row) => row.join(" ")),
      [
        "completed response_blocked response_controls response_blocked response_blocked 1",
        "limit_exceeded resource_limit source_read source_rows error 1",
        "policy_denied policy_denied governance policy_denied error 0",
      ],
    );
  });

  await t.test("phases and the remainder sum to each duration", async () => {
    const differences = await inPeriod(`
      SELECT e.duration_ns - e.uninstrumented_ns - SUM(p.duration_ns)
      FROM data_query_executions e JOIN data_query_phases p USING (tenant_id, attempt_id)
      WHERE ${within("e.received_at")} GROUP BY attempt_id`);
    assert.deepEqual(differences.flat(), Array(11).fill(0n));
  });

  await t.test("receipts, sources and resources agree with the result", async () => {
    const bytes = BigInt(JSON.stringify(first.rows).length);
    assert.deepEqual(
      await site.rows(`SELECT kind, outcome, result_rows, result_bytes
        FROM data_query_receipts WHERE ${FIRST} ORDER BY kind`),
      [
        ["admin_sql_admission", null, null, null],
        ["admin_sql_release", "complete", 2n, bytes],
      ],
    );
    assert.deepEqual(
      await site.rows(`SELECT source_table, source_rows, source_bytes
        FROM data_query_source_usage WHERE ${FIRST}`),
      [["orders", BigInt(first.source_rows), BigInt(first.source_bytes)]],
    );
    const resources = await site.rows(
      `SELECT measurement, value, quality, bytes_basis FROM data_query_resources WHERE ${FIRST}`,
    );
    const of = Object.fromEntries(resources.map(([name, ...rest]) => [name, rest]));
    assert.deepEqual(of.result_json_bytes, [bytes, "exact", "typed_row_json"]);
    assert.deepEqual(of.sqlite_compute_cache_hits, [null, "unavailable", null]);
    assert.equal(typeof of.engine_cpu_ns[0], "bigint");
    assert.ok(of.engine_peak_resident_bytes[0] > 1_000_000n);
  });

  await t.test("a copy that broke the row limit is a lower bound", async () => {
    const expected = [[2001n, 16_008n, "lower_bound"]];
    const usage = `SELECT source_rows, source_bytes, quality
      FROM data_query_source_usage WHERE source_table = 'events'`;
    const sums = `SELECT source_rows_sum, source_bytes_sum, quality
      FROM data_query_source_rollups WHERE source_table = 'events' AND granularity = 'day'`;
    assert.deepEqual([await site.rows(usage), await site.rows(sums)], [expected, expected]);
  });

  await t.test("a query sees its own slot and attempt, beside source rows", async () => {
    const rows = await site.rows(`
      SELECT o.id, e.capacity_outcome, s.active, s.acquisitions - s.releases
      FROM data_query_executions e
      JOIN data_query_occupancy s USING (tenant_id, store_instance_id)
      JOIN orders o ON o.owner = e.subject_name
      WHERE e.outcome = 'in_progress'`);
    assert.deepEqual(rows, [[1n, "admitted", 1n, 1n]]);
  });

  await t.test("configuration and grant counts are those in force", async () => {
    assert.deepEqual(
      await site.rows(
        "SELECT profile, maximum_source_rows FROM data_query_configuration ORDER BY 1",
      ),
      [
        ["interactive", 2000n],
        ["report", 1_000_000n],
      ],
    );
    const counts = () =>
      site.rows(`SELECT total_grants, active_grants, revoked_grants, admin_sql_grants, query_grants
        FROM data_query_grant_counts`);
    const { accounts, grants } = site.services.access;
    const { id } = await accounts.add(OPERATOR, { name: "reporter", role: "service" });
    const [[, , , , querying]] = await counts();
    await grants.set(OPERATOR, id, { capabilities: ["query"], datasets: [], content: false });
    assert.deepEqual(await counts(), [[2n, 2n, 0n, 1n, querying + 1n]]);
    await grants.revoke(OPERATOR, id);
    assert.deepEqual(await counts(), [[2n, 1n, 1n, 1n, querying]]);
  });

  await t.test("the documented recipes give the right answers", async () => {
    assert.equal(RECIPES.size, PAGE.split("```sql").length - 1);
    const results = {};
    for (const [title, sql] of RECIPES) results[title] = await inPeriod(sql);
    assert.deepEqual(results["Who read which tables"], [["admin@example.com", "orders", 2n, 4n]]);
    assert.deepEqual(results["Failures by reason"], [
      ["invalid_request", 3n],
      ["access_denied", 2n],
      ["policy_denied", 1n],
      ["resource_limit", 1n],
      ["response_blocked", 1n],
    ]);
    const slowest = await inPeriod(`SELECT mode, MAX(duration_ns) / 1e6 FROM data_query_executions
      WHERE ${PERIOD} AND outcome = 'completed' GROUP BY mode ORDER BY mode`);
    assert.deepEqual(results["p95 latency"], slowest);
    assert.deepEqual(
      results["p95 latency over a long period"],
      slowest.map(([mode, ms]) => [
        mode,
        [5n, 25n, 100n, 1000n, 5000n, 60000n].find((top) => ms <= top),
      ]),
    );
    const [[, , rejections, utilisation, full]] = results.Utilisation;
    assert.ok(rejections === 0n && utilisation > 0 && utilisation < 1 && full === utilisation);
  });

  await t.test("every table is as the catalog describes it", async () => {
    assert.equal(EVIDENCE_PUBLICATION.tables.length, 15);
    for (const { table } of EVIDENCE_PUBLICATION.tables) {
      const { columns } = table;
      const misfits = columns.map(
        ({ name, type, nullable }) =>
          `SUM(typeof(${name}) NOT IN ('${type.toLowerCase()}'${nullable ? ", 'null'" : ""}))`,
      );
      const keys = columns.filter(({ primaryKey }) => primaryKey).map(({ name }) => name);
      const repeats = `COUNT(*) - COUNT(DISTINCT json_array(${keys}))`;
      const sql = `SELECT ${repeats}, ${misfits} FROM ${table.name}`;
      const [row] = await site.rows(sql, { profile: "report" });
      assert.deepEqual(row, Array(columns.length + 1).fill(0n), table.name);
    }
  });

  await t.test("nothing that the caller wrote is stored, logged or in a metric", async () => {
    const { text } = await site.services.metrics.render();
    assert.match(text, /writes_total\{operation="finalize",outcome="success"\}/);
    const kept = [await everythingIn(site.state), JSON.stringify(site.logs), text].join();
    assert.ok(kept.includes(first.query_id) && !kept.includes(MARKER));
  });

  await t.test("the private tables cannot be named", async () => {
    for (const name of ["receipts", "weir.receipts", "attempts", "tokens"]) {
      await refused(site.query(`SELECT * FROM ${name}`), "invalid_request");
    }
  });

  await t.test("receipts are pruned with the rest of the detail", async () => {
    wall.advance(31n * DAY);
    const kinds = await site.rows("SELECT kind FROM data_query_receipts");
    assert.deepEqual(kinds, [["admin_sql_admission"]]);
    assert.equal((await inPeriod(HOURLY_OUTCOMES)).length, 8);
  });
});

test("a report that waits for approval is in progress, and then one attempt with its template", async () => {
  const config = {
    datasets: { orders: { table: "orders", measures: { count: { aggregate: "count" } } } },
    reports: {
      totals: { description: "Orders.", query: { dataset: "orders", measures: ["count"] } },
    },
    policies: [{ name: "ask", when: '"orders" in request.tables', action: "approve" }],
  };
  await using site = await deploy({ schema: SCHEMA, config });
  const { access, governor } = site.services;
  const { authority } = await openLogin({ access }, site);
  await access.grants.set(OPERATOR, authority.principal.subjectId, {
    capabilities: ["query", "admin_sql"],
    datasets: [{ dataset: "orders", fields: ["count"], row_policy: [] }],
    content: false,
  });
  const call = site.weir.callTool(site.token, "data__query", { report: "totals" });
  const recorded = () =>
    site.rows(`SELECT outcome, template, query_id, approval_id
      FROM data_query_executions WHERE mode = 'prepared'`);
  await eventually(async () => (await recorded()).length > 0);
  const [{ id }] = await governor.approvals.list(authority);
  assert.deepEqual(await recorded(), [["in_progress", "totals", null, id]]);

  await governor.approvals.decide(authority, id, { decision: "approve" });
  const { query_id } = await call;
  assert.deepEqual(await recorded(), [["completed", "totals", query_id, id]]);
  assert.deepEqual(
    await site.rows(`SELECT dimension_value, attempts FROM data_query_diagnostic_rollups
      WHERE granularity = 'day' AND dimension = 'template' AND mode = 'prepared'`),
    [["totals", 1n]],
  );
});

test("a response that waits for approval stays in progress, and is completed even if refused", async () => {
  let skipped = 0n;
  const clock = { ...systemClock, now: () => systemClock.now() + skipped };
  const when = 'response.columns.exists(c, c.name == "salary")';
  const policies = [{ name: "ask", stage: "response", when, action: "approve" }];
  await using site = await deploy({ config: { policies, slots: 2 }, options: { clock } });
  const { access, governor } = site.services;
  const { authority } = await openLogin({ access }, site);
  const call = refused(site.query("SELECT 1 AS salary"), "approval_denied");
  const recorded = () =>
    site.rows(`SELECT outcome, reason, response_state
      FROM data_query_executions WHERE approval_id IS NOT NULL`);
  await eventually(async () => (await recorded()).length > 0);
  skipped = 20n * SECOND;
  assert.deepEqual(await recorded(), [["in_progress", null, null]]);

  const [{ id }] = await governor.approvals.list(authority);
  await governor.approvals.decide(authority, id, { decision: "deny" });
  await call;
  assert.deepEqual(await recorded(), [["completed", "approval_denied", "response_blocked"]]);
});

test("a selected table that could not be read is unavailable, not zero", async () => {
  await using site = await deploy({ schema: SCHEMA });
  writeSqlite(site.sourcePath, "DROP TABLE payroll");
  await refused(site.query("SELECT * FROM payroll"), "unavailable");
  assert.deepEqual(
    await site.rows("SELECT source_table, source_rows, quality FROM data_query_source_usage"),
    [["payroll", null, "unavailable"]],
  );
});

test("every integer has a unit, every join real columns, and every table a line in the manual", () => {
  const tables = EVIDENCE_PUBLICATION.tables.map(({ table }) => table);
  const names = tables.flatMap(({ name, columns }) => columns.map((c) => `${name}.${c.name}`));
  for (const { name, columns } of tables) {
    assert.ok(PAGE.includes(`\`${name}\``), name);
    for (const column of columns) assert.ok(column.unit || column.type === "TEXT", column.name);
  }
  for (const join of EVIDENCE_PUBLICATION.relationships) {
    assert.ok(names.includes(`${join.table}.${join.column}`));
    assert.ok(names.includes(`${join.referenced_table}.${join.referenced_column}`));
  }
});
