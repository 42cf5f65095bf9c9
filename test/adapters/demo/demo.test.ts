import assert from "node:assert/strict";
import { test } from "node:test";
import { generateActivity } from "../../../adapters/demo/activity.ts";
import { buildDemo } from "../../../adapters/demo/build-demo.ts";
import { plainRows, refused, scratchFolder, startInstance } from "../../support/deployment.ts";
import { connect, listen } from "../../support/mcp.ts";

const REPORTS = ["recent_sessions", "recent_pull_requests", "coaching_context", "team_directory"];
const TOOLS = ["data__catalog", "data__query", "data__explain_query", "data__coaching_context"];
const BY_TEAM = { dataset: "sessions", dimensions: ["team"], measures: ["count", "cost"] };

test("the demo's data is the same for the same moment, and none of it is in the future", () => {
  const now = Date.UTC(2026, 5, 10, 12);
  const rows = generateActivity(now);
  assert.deepEqual(rows, generateActivity(now));
  const latest = Math.max(...rows.sessions.map(({ started_at }) => started_at));
  assert.ok(latest < now && latest > now - 86_400_000);
  assert.ok(rows.pull_requests.every(({ merged_at }) => merged_at * 1000 < now));
});

test("the demo, through the SDK's client", async (t) => {
  await using folder = scratchFolder();
  const demo = await buildDemo(folder.path);
  await using instance = await startInstance(demo.configFile, demo.token);
  await using server = await listen(instance.weir);
  await using administrator = await connect(`${server.url}/mcp/admin`, demo.token);
  await using onPlainRoute = await connect(`${server.url}/mcp`, demo.token);
  await using service = await connect(`${server.url}/mcp`, demo.serviceToken);
  const ask = async (client, request) => plainRows(await client.call("data__query", request));
  const clients = {
    "an administrator on /mcp/admin": administrator,
    "an administrator on /mcp": onPlainRoute,
    "a service account on /mcp": service,
  };

  for (const [who, client] of Object.entries(clients)) {
    await t.test(`all four tools work for ${who}`, async () => {
      assert.deepEqual(await client.toolNames(), TOOLS);
      const { reports } = await client.call("data__catalog");
      assert.deepEqual(
        reports.map(({ name }) => name),
        REPORTS,
      );
      for (const report of REPORTS) {
        assert.equal((await ask(client, { report, limit: 5 })).length, 5, report);
      }
      assert.ok((await ask(client, { ...BY_TEAM, sql: "", report: null })).length > 0);
      assert.equal((await client.call("data__explain_query", BY_TEAM)).columns.length, 3);
      const coaching = await client.call("data__coaching_context", { limit: 3 });
      assert.deepEqual(
        plainRows(coaching),
        await ask(client, { report: "coaching_context", limit: 3 }),
      );
    });

    await t.test(`mixed and incomplete forms are refused for ${who}`, async () => {
      const calls = [
        ["data__query", {}],
        ["data__query", { dataset: "sessions" }],
        ["data__query", { measures: ["count"] }],
        ["data__query", { ...BY_TEAM, sql: "SELECT 1" }],
        ["data__query", { ...BY_TEAM, profile: "report" }],
        ["data__query", { ...BY_TEAM, report: "team_directory" }],
        ["data__query", { report: "team_directory", sql: "SELECT 1" }],
        ["data__explain_query", {}],
        ["data__explain_query", { sql: "SELECT 1" }],
        ["data__coaching_context", { dataset: "sessions" }],
      ];
      for (const [tool, input] of calls) await refused(client.call(tool, input), "invalid_request");
    });
  }

  await t.test("the list of tools is under 6 KB", async () => {
    assert.ok(JSON.stringify(await administrator.listTools()).length < 6000);
  });

  await t.test(
    "the service account sees one team, and has no SQL, content or model usage",
    async () => {
      const all = await ask(administrator, BY_TEAM);
      assert.deepEqual(
        await ask(service, BY_TEAM),
        all.filter(([team]) => team === "Payments"),
      );
      await refused(service.query("SELECT 1"), "access_denied");
      await refused(
        ask(service, { dataset: "sessions", dimensions: ["summary"] }),
        "invalid_request",
      );
      await refused(
        ask(service, { dataset: "model_usage", measures: ["cost"] }),
        "invalid_request",
      );
    },
  );

  await t.test("datasets agree with SQL and with each other, across time units", async () => {
    const [[dollars]] = await instance.rows("SELECT sum(cost_micros) / 1e6 FROM sessions");
    for (const dataset of ["sessions", "model_usage"]) {
      assert.deepEqual(await ask(administrator, { dataset, measures: ["cost"] }), [[dollars]]);
    }
  });

  await t.test("the trends are there to be found", async () => {
    const filters = [{ field: "started_at", op: "gte", values: ["now-30d"] }];
    const order_by = [{ field: "average_cost", direction: "desc" }];
    const [[costliest]] = await ask(administrator, { ...BY_TEAM, filters, order_by });
    assert.equal(costliest, "Analytics");
    const spending = { ...BY_TEAM, dimensions: ["team", "team_budget"], filters };
    const overspent = (await ask(administrator, spending)).filter(
      ([, budget, , cost]) => cost > 1.5 * budget,
    );
    assert.deepEqual(
      overspent.map(([team]) => team),
      ["Analytics"],
    );
    const request = {
      dataset: "pull_requests",
      dimensions: ["ran_tests"],
      measures: ["revert_rate"],
    };
    const [, [, untested], [, tested]] = await ask(administrator, request);
    assert.ok(untested > tested);
  });

  await t.test("secrets are excluded, and everything else is described", async () => {
    const page = (section) =>
      administrator.call("data__catalog", { schema: "admin_sql", section, limit: 50 });
    const excluded = (await page("exclusions")).exclusions.map(
      ({ table, column }) => column ?? table,
    );
    for (const name of ["password_hash", "webhook_secret", "api_keys"])
      assert.ok(excluded.includes(name), name);
    const { tables } = await page("tables");
    assert.ok(tables.flatMap(({ columns }) => columns).every(({ description }) => description));
  });
});
