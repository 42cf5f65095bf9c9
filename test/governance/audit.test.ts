import assert from "node:assert/strict";
import { test } from "node:test";
import { NS_PER_DAY, systemClock } from "../../src/clock.ts";
import { WeirError } from "../../src/errors.ts";
import { Attempt } from "../../src/execution/attempt.ts";
import { AuditLog } from "../../src/governance/audit-log.ts";
import { auditRows } from "../../src/governance/audit-rows.ts";
import { addAccount, OPERATOR } from "../support/accounts.ts";
import { deploy, editConfig, refused, startInstance, typed } from "../support/deployment.ts";
import { STAFF } from "../support/governance.ts";
import { sqliteStore, stateTest } from "../support/state.ts";
import { eventually } from "../support/waiting.ts";

const POLICIES = [
  { name: "watch-staff", when: '"staff" in request.tables', action: "audit" },
  { name: "watch-pairs", stage: "response", when: "size(response.rows) == 2", action: "audit" },
  { name: "no-rooms", when: '"rooms" in request.tables', action: "deny" },
  {
    name: "no-salaries",
    stage: "response",
    when: 'response.columns.exists(c, c.name == "salary")',
    action: "deny",
  },
];

stateTest("the audit proves what happened", async ({ setting: state }, t) => {
  await using site = await deploy({ schema: STAFF, state, config: { policies: POLICIES } });
  const lastCall = () => site.logs.findLast(({ event }) => event === "call");
  const auditOf = ({ attempt_id }, columns) =>
    site.rows(`SELECT ${columns} FROM audit_events WHERE data_attempt_id = :id ORDER BY id`, {
      parameters: typed({ id: attempt_id }),
    });

  await t.test("a call has one request row, and a row for each audit policy it met", async () => {
    const { query_id } = await site.query("SELECT name FROM staff");
    const call = lastCall();
    assert.equal(call.query_id, query_id);
    const ids = ["default", query_id, call.request_id];
    const columns =
      "data_audit_role, decision, policy, data_tenant_id, data_query_id, data_gateway_request_id";
    assert.deepEqual(await auditOf(call, columns), [
      ["request", "allow", null, ...ids],
      ["policy", "audit", "watch-staff", ...ids],
      ["policy", "audit", "watch-pairs", ...ids],
    ]);
  });

  await t.test(
    "a row keeps sizes and counts, and two requests of one size look alike",
    async () => {
      const rows = [];
      for (const text of ["aaa", "bbb"]) {
        await site.query(`SELECT '${text}', :p`, { parameters: typed({ p: text }) });
        const call = lastCall();
        assert.deepEqual(await auditOf(call, "sql_bytes, parameter_count, result_rows"), [
          [16n, 1n, 1n],
        ]);
        const sql = "SELECT * FROM weir.audit_events WHERE data_attempt_id = ?";
        rows.push(...(await site.state.read({ sql, args: [call.attempt_id] })));
      }
      const differing = Object.keys(rows[0]).filter(
        (column) => rows[0][column] !== rows[1][column],
      );
      const expected =
        /^(id|occurred_at|duration_ns|data_(attempt|query|gateway_request|audit_event)_id)$/;
      assert.deepEqual(
        differing.filter((column) => !expected.test(column)),
        [],
      );
    },
  );

  await t.test("a call that was never admitted has no query id", async () => {
    await refused(site.query("SELECT * FROM rooms"), "policy_denied");
    assert.deepEqual(await auditOf(lastCall(), "decision, policy, outcome, data_query_id"), [
      ["deny", "no-rooms", "policy_denied", null],
    ]);
    await refused(site.weir.callTool("unknown", "data__query", {}), "access_denied");
    assert.deepEqual(await auditOf(lastCall(), "decision, subject_id, sql_bytes"), [
      ["not_evaluated", null, null],
    ]);
  });

  await t.test("a blocked response's row carries the query id of its release receipt", async () => {
    await refused(site.query("SELECT 1 AS salary"), "response_blocked");
    const call = lastCall();
    const sql = "SELECT kind, query_id FROM weir.receipts WHERE attempt_id = ? AND stage = 1";
    const [receipt] = await site.state.read({ sql, args: [call.attempt_id] });
    assert.equal(receipt.kind, "admin_sql_release");
    assert.deepEqual(await auditOf(call, "response_state, policy, data_query_id"), [
      ["response_blocked", "no-salaries", receipt.query_id],
    ]);
  });

  await t.test("no argument, header or result column can set a correlation id", async () => {
    const forged = "f".repeat(32);
    const names = ["query_id", "data_query_id", "attempt_id", "data_gateway_request_id"];
    const fields = Object.fromEntries(names.map((name) => [name, forged]));
    const sql = `SELECT '${forged}' AS query_id`;
    for (const input of [{ sql }, { sql, ...fields }]) {
      const params = { name: "data__query", arguments: input, _meta: fields };
      const response = await site.weir.fetch(
        new Request("http://localhost/mcp/admin", {
          method: "POST",
          headers: {
            host: "localhost",
            authorization: `Bearer ${site.token}`,
            accept: "application/json, text/event-stream",
            "content-type": "application/json",
            "x-request-id": forged,
          },
          body: JSON.stringify({ jsonrpc: "2.0", id: forged, method: "tools/call", params }),
        }),
      );
      assert.ok((await response.json()).result);
      const [row] = await auditOf(lastCall(), "*");
      assert.ok(row.includes("admin") && !row.includes(forged));
    }
  });

  await t.test("every attempt joins exactly one request row", async () => {
    const counts = await site.rows(`
      SELECT DISTINCT count(a.id)
      FROM data_query_executions AS e
      LEFT JOIN audit_events AS a
        ON a.data_tenant_id = e.tenant_id AND a.data_attempt_id = e.attempt_id
       AND a.data_audit_event_id = e.audit_event_id AND a.data_audit_role = 'request'
      WHERE e.delivery_state IS NOT NULL
      GROUP BY e.attempt_id`);
    assert.deepEqual(counts, [[1n]]);
  });

  await t.test("approval records and other tenants' rows are out of SQL's reach", async () => {
    await refused(site.query("SELECT * FROM approvals"), "invalid_request");
    await site.state.write([
      { sql: "UPDATE weir.audit_events SET tenant_id = 'other' WHERE id = 1" },
    ]);
    assert.deepEqual(await site.rows("SELECT min(id) FROM audit_events"), [[2n]]);
  });

  await t.test("changes to accounts, tokens and grants are audited", async () => {
    const { id } = await addAccount(site.services, "reporter", "service", {
      capabilities: ["discover"],
    });
    await site.services.access.grants.revoke(OPERATOR, id);
    const rows = await site.rows(
      "SELECT subject_kind, subject_id, * FROM config_audit_events ORDER BY id DESC LIMIT 4",
    );
    assert.deepEqual(
      rows.map(([kind]) => kind),
      ["grant", "grant", "token", "account"],
    );
    assert.equal(rows[0][1], id);
  });

  await t.test(
    "a shutdown flushes; new policies and tables are audited and move the epoch",
    async () => {
      const epochOf = async ({ services }) =>
        (await services.access.authenticate(site.token)).policyEpoch;
      const epoch = await epochOf(site);
      const [[lastChange]] = await site.rows("SELECT max(id) FROM config_audit_events");
      const { attempt_id } = lastCall();
      await site.weir.close();
      const changes = `SELECT subject_kind FROM config_audit_events WHERE id > ${lastChange} ORDER BY 1`;
      {
        await using same = await startInstance(site.configFile, site.token);
        const sql = `SELECT outcome, policy_epoch FROM audit_events WHERE data_attempt_id = '${attempt_id}'`;
        assert.deepEqual(await same.rows(sql), [["ok", epoch]]);
        assert.deepEqual([await epochOf(same), await same.rows(changes)], [epoch, []]);
      }
      editConfig(site.configFile, { policies: [], "tables.rooms.columns.id.type": "TEXT" });
      await using changed = await startInstance(site.configFile, site.token);
      assert.ok((await epochOf(changed)) > epoch);
      assert.deepEqual(await changed.rows(changes), [["catalog"], ["policies"]]);
    },
  );
});

/** An audit log on a real store, whose writes are counted and can be made to fail. */
async function auditLogOn(place, config) {
  const store = await place.open();
  const rig = { writes: 0, isDown: false, aheadNs: 0n, logs: [] };
  const state = {
    write(...args) {
      rig.writes += 1;
      return rig.isDown ? Promise.reject(new WeirError("state_unavailable")) : store.write(...args);
    },
  };
  const clock = { ...systemClock, now: () => systemClock.now() + rig.aheadNs };
  const audit = new AuditLog(
    { state, tenant: "t", clock, log: (event) => rig.logs.push(event) },
    config,
  );
  return Object.assign(rig, {
    audit,
    add(count, tenant = "t") {
      for (let i = 0; i < count; i++)
        audit.add(auditRows(tenant, new Attempt(clock, "library"), []));
    },
    stored: async () =>
      Number((await store.read({ sql: "SELECT count(*) AS n FROM weir.audit_events" }))[0].n),
    dropped: () =>
      rig.logs.filter(({ event }) => event === "audit_rows_dropped").map(({ rows }) => rows),
    [Symbol.asyncDispose]: () => audit.close(),
  });
}

test("rows are written later, together, and an empty flush writes nothing", async () => {
  await using store = sqliteStore();
  await using rig = await auditLogOn(store);
  rig.add(50);
  assert.equal(rig.writes, 0);
  await eventually(async () => (await rig.stored()) === 50);
  await Promise.all([rig.audit.flush(), rig.audit.flush()]);
  assert.equal(rig.writes, 1);
});

test("rows outlast a store outage up to the buffer's size, and the rest are counted", async () => {
  await using store = sqliteStore();
  await using rig = await auditLogOn(store, { buffer_rows: 10 });
  rig.isDown = true;
  rig.add(25);
  await rig.audit.flush();
  assert.deepEqual([await rig.stored(), rig.dropped()], [0, [15]]);
  rig.isDown = false;
  await eventually(async () => (await rig.stored()) === 10);

  await rig.audit.flush();
  rig.isDown = true;
  rig.add(3);
  await rig.audit.close();
  assert.deepEqual(rig.dropped(), [15, 3]);
});

stateTest("old rows are pruned in bounded steps, and only this tenant's", async (store) => {
  await using rig = await auditLogOn(store, { retention_days: 7 });
  const addOneAfter = async (days) => {
    rig.aheadNs += days * NS_PER_DAY;
    rig.add(1);
    await rig.audit.flush();
    return await rig.stored();
  };
  rig.add(1200);
  rig.add(5, "other");
  assert.equal(await addOneAfter(6n), 1206);
  assert.equal(await addOneAfter(2n), 207);
  assert.equal(await addOneAfter(0n), 8);
});
