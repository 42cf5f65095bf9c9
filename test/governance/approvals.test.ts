import assert from "node:assert/strict";
import { test } from "node:test";
import { addAccount, OPERATOR, openLogin, SQL_SCOPE } from "../support/accounts.ts";
import { deploy, refused, startInstance, typed } from "../support/deployment.ts";
import { HOLD_REPORTS, held, STAFF } from "../support/governance.ts";
import { connect, listen } from "../support/mcp.ts";
import { stateTest } from "../support/state.ts";
import { eventually } from "../support/waiting.ts";

const REPORT = { profile: "report" };
const HOLD_NAMES = {
  name: "names-need-approval",
  stage: "response",
  when: 'response.columns.exists(c, c.name == "name")',
  action: "approve",
};

stateTest("a held call waits for a decision", async ({ setting: state }, t) => {
  const config = { policies: [HOLD_REPORTS, HOLD_NAMES] };
  await using site = await deploy({ schema: STAFF, state, config });
  await using elsewhere = await startInstance(site.configFile, site.token);
  const { access, governor } = site.services;
  const { authority: admin } = await openLogin(site.services, site);
  const decide = (id, decision, on = site, who = admin) =>
    on.services.governor.approvals.decide(who, id, { decision });
  const shown = async (id, on = site, who = admin) =>
    (await on.services.governor.approvals.list(who)).find((approval) => approval.id === id);
  const hold = (sql = "SELECT id FROM rooms", call = {}) =>
    held(site, () => site.query(sql, REPORT, call));
  const receiptsOf = async (attemptId) =>
    (await site.rows(`SELECT kind FROM data_query_receipts WHERE attempt_id = '${attemptId}'`))
      .length;

  await t.test("it holds no slot and has no receipt, and approval resumes it", async () => {
    const { id, attemptId, outcome } = await hold();
    assert.equal(await receiptsOf(attemptId), 0);
    const { kind, approval } = await decide(id, "approve");
    assert.deepEqual(
      [kind, approval.state, approval.decided_by],
      ["ok", "approved", admin.principal.subjectId],
    );
    assert.deepEqual((await outcome).rows, [[{ type: "integer", value: "7" }]]);
    assert.equal(await receiptsOf(attemptId), 2);
  });

  await t.test("identical calls each need their own approval", async () => {
    const first = await hold();
    const second = await hold();
    assert.notEqual(first.id, second.id);
    await decide(first.id, "approve");
    await first.outcome;
    const [top] = await governor.approvals.list(admin);
    assert.deepEqual([top.id, top.state], [second.id, "pending"]);
    await decide(second.id, "deny");
    await refused(second.outcome, "approval_denied");
    assert.equal(await receiptsOf(second.attemptId), 0);
  });

  await t.test(
    "only an administrator's login on the waiting instance sees the request",
    async () => {
      const request = { sql: "SELECT :x FROM rooms", parameters: typed({ x: "v" }), ...REPORT };
      const { id, outcome } = await held(site, () =>
        site.weir.callTool(site.token, "data__query", request),
      );
      const { request: original, tables, ...metadata } = await shown(id);
      assert.deepEqual([original, tables], [request, ["rooms"]]);
      assert.deepEqual([metadata.sql_bytes, metadata.parameter_count], [20, 1]);

      const viewer = await openLogin(
        site.services,
        await addAccount(site.services, "dev-003@example.com", "viewer"),
      );
      const service = await addAccount(site.services, "reporter", "service");
      assert.deepEqual(await shown(id, elsewhere), metadata);
      assert.deepEqual(await shown(id, site, viewer.authority), metadata);
      assert.deepEqual(await shown(id, site, await access.authenticate(site.token)), metadata);
      assert.equal(await shown(id, site, await access.authenticate(service.token)), undefined);

      assert.equal((await decide(id, "approve", site, viewer.authority)).kind, "denied");
      await decide(id, "deny");
      await refused(outcome, "approval_denied");
      assert.equal((await shown(id)).request, undefined);
    },
  );

  await t.test("another instance can decide, and of racing decisions one wins", async () => {
    const remote = await hold();
    assert.equal((await decide(remote.id, "approve", elsewhere)).kind, "ok");
    assert.equal((await remote.outcome).rows.length, 1);

    const { id, outcome } = await hold();
    const results = await Promise.all([decide(id, "deny", elsewhere), decide(id, "approve")]);
    assert.deepEqual(results.map(({ kind }) => kind).sort(), ["already_decided", "ok"]);
    const ending = await outcome.then(
      () => "approved",
      ({ label }) => label,
    );
    assert.equal(ending, results[0].kind === "ok" ? "approval_denied" : "approved");
    for (const unknown of ["0".repeat(32), "\0", "__proto__"]) {
      assert.equal((await decide(unknown, "approve")).kind, "not_found");
    }
  });

  await t.test("it ends when its caller leaves", async () => {
    const caller = new AbortController();
    const { id, outcome } = await hold(undefined, { signal: caller.signal });
    caller.abort();
    await refused(outcome, "deadline_exceeded: approval_wait");
    assert.equal((await shown(id, elsewhere)).state, "cancelled");
    assert.equal((await decide(id, "approve")).kind, "already_decided");
  });

  await t.test("an approval after the grant is revoked releases nothing", async () => {
    const caller = await addAccount(site.services, "dev-004@example.com", "admin", SQL_SCOPE);
    const ask = (input) => held(site, () => site.weir.callTool(caller.token, "data__query", input));
    const before = await ask({ sql: "SELECT id FROM rooms", ...REPORT });
    const after = await ask({ sql: "SELECT name FROM staff" });
    await access.grants.revoke(OPERATOR, caller.id);
    for (const { id, outcome } of [before, after]) {
      assert.equal((await decide(id, "approve")).kind, "ok");
      await refused(outcome, "access_denied");
    }
    assert.equal(await receiptsOf(before.attemptId), 0);
  });

  await t.test("an administrator disabled a moment ago cannot decide", async () => {
    const leaver = await addAccount(site.services, "dev-005@example.com", "admin");
    const { authority } = await openLogin(site.services, leaver);
    const { id, outcome } = await hold();
    await access.accounts.disable(OPERATOR, leaver.email);
    assert.equal((await decide(id, "approve", site, authority)).kind, "denied");
    await decide(id, "deny");
    await refused(outcome, "approval_denied");
  });

  await t.test("a result can be held, and then given or withheld", async () => {
    const ask = () => held(site, () => site.query("SELECT name FROM staff"));
    const [given, withheld] = [await ask(), await ask()];
    const { stage, result_rows, query_id } = await shown(withheld.id);
    assert.deepEqual([stage, result_rows], ["response", 2]);
    await decide(given.id, "approve");
    assert.equal((await given.outcome).rows.length, 2);
    await decide(withheld.id, "deny");
    await refused(withheld.outcome, "approval_denied");
    assert.deepEqual(
      await site.rows(
        `SELECT a.decision, a.approval_id, a.response_state, e.response_state
         FROM audit_events AS a JOIN data_query_executions AS e ON e.attempt_id = a.data_attempt_id
         WHERE a.data_query_id = '${query_id}'`,
      ),
      [["approve", withheld.id, "response_blocked", "response_blocked"]],
    );
  });

  await t.test("an approval that nobody ends expires, as after a crash", async () => {
    const { id, outcome } = await hold();
    const sql = "UPDATE weir.approvals SET expires_at = created_at WHERE id = ?";
    await site.state.write([{ sql, args: [id] }]);
    assert.equal((await shown(id, elsewhere)).state, "expired");
    assert.equal((await decide(id, "approve", elsewhere)).kind, "already_decided");

    await site.weir.close();
    await refused(outcome, "deadline_exceeded: approval_wait");
    assert.equal((await shown(id, elsewhere)).state, "cancelled");
  });
});

test("waiting calls are bounded, per principal and in all", async () => {
  const approvals = { max_pending: 3, max_pending_per_principal: 2 };
  await using site = await deploy({ config: { policies: [HOLD_REPORTS], approvals } });
  const other = await addAccount(site.services, "dev-002@example.com", "admin", SQL_SCOPE);
  const callers = new AbortController();
  const ask = (token) =>
    site.weir
      .callTool(token, "data__query", { sql: "SELECT 1", ...REPORT }, callers)
      .catch(({ reason }) => reason);
  const waiting = () => site.logs.filter(({ event }) => event === "approval_requested").length;

  const mine = [1, 2, 3, 4].map(() => ask(site.token));
  await eventually(() => waiting() === 2);
  const theirs = [1, 2].map(() => ask(other.token));
  await eventually(
    () => site.logs.filter(({ outcome }) => outcome === "rate_limited").length === 3,
  );
  callers.abort();
  assert.deepEqual((await Promise.all(mine)).sort(), [
    "cancelled",
    "cancelled",
    "rate_limited",
    "rate_limited",
  ]);
  assert.deepEqual((await Promise.all(theirs)).sort(), ["cancelled", "rate_limited"]);

  const { authority } = await openLogin(site.services, site);
  const { id, outcome } = await held(site, () => site.query("SELECT 1", REPORT));
  await site.services.governor.approvals.decide(authority, id, { decision: "approve" });
  assert.equal((await outcome).rows.length, 1);
});

test("a stopping server cancels waiting calls at once, and holds no new one", async () => {
  await using site = await deploy({ config: { policies: [HOLD_REPORTS] } });
  const { outcome } = await held(site, () => site.query("SELECT 1", REPORT));
  const late = site.query("SELECT 1", REPORT);
  const ended = [outcome, late].map((call) =>
    refused(call, "deadline_exceeded: approval_wait", /stopping/),
  );
  await Promise.all([site.weir.close(), ...ended]);
  await using next = await startInstance(site.configFile, site.token);
  const stored = await next.state.read({ sql: "SELECT state FROM weir.approvals" });
  assert.deepEqual(stored, [{ state: "cancelled" }]);
});

test("over HTTP, a login decides a call that waits on MCP, and a token cannot", async () => {
  const holdAll = { name: "hold-all", when: "true", action: "approve" };
  await using site = await deploy({ config: { policies: [holdAll] } });
  const login = await openLogin(site.services, site);
  await using server = await listen(site.weir);
  await using agent = await connect(`${server.url}/mcp/admin`, site.token);
  await using person = await connect(`${server.url}/mcp/admin`, login.token);
  await using application = await connect(`${server.url}/mcp`, site.token);
  const api = async (token, path, body) => {
    const response = await fetch(`${server.url}/api/v1/approvals${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    return { status: response.status, body: await response.json() };
  };

  const { id, outcome } = await held(site, () => agent.query("SELECT 4242"));
  const [{ request, tables, ...metadata }] = (await api(login.token, "")).body.approvals;
  assert.deepEqual([metadata.id, request, tables], [id, { sql: "SELECT 4242" }, []]);

  const { tools } = await agent.listTools();
  assert.ok(JSON.stringify(tools.find(({ name }) => name === "data__approvals")).length < 350);
  assert.deepEqual(await person.call("data__approvals"), { approvals: [metadata] });
  assert.ok(!(await application.toolNames()).includes("data__approvals"));
  await refused(application.call("data__approvals"), "access_denied");

  assert.equal((await api(site.token, `/${id}`, { decision: "approve" })).status, 403);
  assert.equal((await api(login.token, `/${id}`, { decision: "approve" })).status, 200);
  assert.equal((await outcome).rows[0][0].value, "4242");
  assert.equal((await api(login.token, `/${id}`, { decision: "deny" })).status, 409);
});
