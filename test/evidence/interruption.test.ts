import assert from "node:assert/strict";
import { systemClock } from "../../src/clock.ts";
import { serveCli } from "../support/cli.ts";
import { deploy, refused, startInstance } from "../support/deployment.ts";
import { receipts } from "../support/http.ts";
import { connect } from "../support/mcp.ts";
import { series } from "../support/series.ts";
import { everythingIn, stateTest } from "../support/state.ts";
import { eventually } from "../support/waiting.ts";
import { HOUR } from "./harness.ts";

const MARKER = "marker_c41d07";
const ENDLESS = `
  ${series()}
  SELECT COUNT(*), '${MARKER}', :note FROM n`;

stateTest(
  "a query whose server is killed has only its admission, and becomes unresolved",
  async (store) => {
    await using site = await deploy({ state: store.setting });
    {
      await using server = await serveCli(["serve"], { cwd: site.folder });
      await using client = await connect(`${server.url}/mcp/admin`, site.token);
      const parameters = { note: { type: "text", value: MARKER } };
      const call = assert.rejects(client.query(ENDLESS, { parameters, profile: "report" }));
      await eventually(() => receipts(site.state, "admission"));
      await server.stop("SIGKILL");
      await call;
    }
    await site.weir.close();

    let skipped = 0n;
    const clock = { ...systemClock, now: () => systemClock.now() + skipped };
    await using restarted = await startInstance(site.configFile, site.token, { clock });
    const killed = () =>
      restarted.rows(`
      SELECT e.outcome, e.reason, e.duration_ns, r.kind
      FROM data_query_executions e JOIN data_query_receipts r USING (tenant_id, attempt_id, query_id)
      WHERE e.profile = 'report'`);
    assert.deepEqual(await killed(), [["in_progress", null, null, "admin_sql_admission"]]);
    skipped = HOUR;
    assert.deepEqual(await killed(), [
      ["unresolved", "process_outcome_unknown", null, "admin_sql_admission"],
    ]);
    assert.deepEqual(
      await restarted.rows(`SELECT granularity, attempts, missing_count FROM data_query_rollups
      WHERE outcome = 'unresolved' ORDER BY 1`),
      [
        ["day", 1n, 1n],
        ["hour", 1n, 1n],
      ],
    );
    assert.ok(!(await everythingIn(restarted.state)).includes(MARKER));
  },
);

stateTest(
  "while evidence cannot be stored the metrics move, and afterwards it catches up",
  async (store) => {
    await using site = await deploy({ state: store.setting });
    const failures = async () => {
      const headers = { authorization: `Bearer ${site.token}` };
      const response = await site.weir.fetch(new Request("http://127.0.0.1/metrics", { headers }));
      const series = /writes_total\{operation="finalize",outcome="failure"\} (\d+)/;
      return Number(series.exec(await response.text())?.[1] ?? 0);
    };
    const rename = (from, to) =>
      site.state.write([{ sql: `ALTER TABLE weir.${from} RENAME TO ${to}` }]);
    const before = await failures();
    await rename("rollups", "misplaced");
    assert.deepEqual(await site.rows("SELECT 1"), [[1n]]);
    await refused(site.query("SELECT * FROM data_query_executions"), "unavailable");
    assert.ok((await failures()) > before);

    await rename("misplaced", "rollups");
    const counted = await site.rows(`SELECT outcome, SUM(attempts) FROM data_query_rollups
    WHERE granularity = 'day' GROUP BY 1 ORDER BY 1`);
    assert.deepEqual(counted, [
      ["completed", 1n],
      ["unavailable", 1n],
    ]);
  },
);
