import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { loadOptions } from "../../adapters/deployment/load-options.ts";
import { StateFailure } from "../../src/state/state-failure.ts";
import { OPERATOR, SQL_SCOPE } from "../support/accounts.ts";
import { deploy, refused, startInstance, typed, writeSqlite } from "../support/deployment.ts";
import { ENDLESS } from "../support/series.ts";
import { everythingIn, instantHasher, stateTest } from "../support/state.ts";

const ADMISSION = "admin_sql_admission";
const failed = (outcome) => [ADMISSION, `admin_sql_failure ${outcome}`];

/**
 * A real deployment with two places to interfere. `faults.computed` runs once, between a query's
 * computation and its release. `faults.write[kind]` replaces the next write of such a receipt.
 */
async function interferable(setting) {
  const faults = { computed: undefined, started: undefined, write: {} };
  const once = (holder, key) => {
    const fault = holder[key];
    holder[key] = undefined;
    return fault;
  };
  const made = await deploy({
    schema: "CREATE TABLE t (a); INSERT INTO t VALUES (1), (2), (3); CREATE TABLE doomed (a, b)",
    state: setting,
    config: { "limits.report.runtime_seconds": 1, "limits.report.source_rows": 2 },
  });
  await made.weir.close();
  const real = await loadOptions({ config: made.configFile, env: {} });
  const instance = await startInstance(made.configFile, made.token, {
    passwords: instantHasher(),
    async openState() {
      const state = await real.openState();
      const write = state.write.bind(state);
      state.write = (statements, options) => {
        const kind = Object.keys(faults.write).find((it) => statements[0].args?.includes(it));
        const commit = () => write(statements, options);
        return (once(faults.write, kind) ?? ((proceed) => proceed()))(commit);
      };
      return state;
    },
    startEngine(settings) {
      const engine = real.startEngine(settings);
      async function run(job, options) {
        const running = engine.run(job, options);
        const [result] = await Promise.all([running, once(faults, "started")?.(engine)]);
        await once(faults, "computed")?.();
        return result;
      }
      return { run, close: () => engine.close() };
    },
  });
  return {
    ...made,
    ...instance,
    faults,
    /** The receipts of the call that ended last. */
    async receipts() {
      const { attempt_id } = instance.logs.findLast(({ event }) => event === "call");
      const sql = "SELECT kind, outcome FROM weir.receipts WHERE attempt_id = ? ORDER BY stage";
      const rows = await instance.state.read({ sql, args: [attempt_id] });
      return rows.map(({ kind, outcome }) => (outcome ? `${kind} ${outcome}` : kind));
    },
    async [Symbol.asyncDispose]() {
      await instance.weir.close();
      await made[Symbol.asyncDispose]();
    },
  };
}

stateTest("every query leaves its receipts", async ({ address, setting }, t) => {
  await using deployment = await interferable(setting);
  const { query, receipts, faults, state, weir } = deployment;
  const { accounts, grants, tokens } = deployment.services.access;
  const ends = async (call, label, expected) => {
    await refused(call, label);
    assert.deepEqual(await receipts(), expected);
  };
  const failing = () => Promise.reject(new StateFailure("other"));

  await t.test("a release counts the rows and the bytes of the typed rows", async () => {
    const { query_id, rows } = await query("SELECT a, 'é' FROM t", { limit: 2 });
    assert.deepEqual(await receipts(), [ADMISSION, "admin_sql_release truncated"]);
    const sql =
      "SELECT result_rows, result_bytes FROM weir.receipts WHERE query_id = ? AND stage = 1";
    assert.deepEqual(await state.read({ sql, args: [query_id] }), [
      { result_rows: 2n, result_bytes: BigInt(Buffer.byteLength(JSON.stringify(rows))) },
    ]);
  });

  await t.test("refused SQL gets no receipt", () =>
    ends(query("DROP TABLE t"), "invalid_request", []),
  );

  await t.test("SQL that fails while running is an invalid request", () =>
    ends(query("SELECT json('{' || a) FROM t"), "invalid_request", failed("invalid_request")),
  );

  await t.test("too many source rows is a resource limit", () => {
    const call = query("SELECT a FROM t", { profile: "report" });
    return ends(call, "limit_exceeded: source_read/source_rows", failed("resource_limit"));
  });

  await t.test("an infinite result cannot be encoded", () =>
    ends(query("SELECT 9e999"), "unavailable", failed("result_encoding_unavailable")),
  );

  await t.test("a column that has left the source makes it unavailable", () => {
    writeSqlite(deployment.sourcePath, "ALTER TABLE doomed DROP COLUMN b");
    return ends(query("SELECT b FROM doomed"), "unavailable", failed("source_unavailable"));
  });

  await t.test("a query that finds no free slot is admitted, and then fails", async () => {
    faults.computed = () => ends(query("SELECT 2"), "unavailable", failed("capacity_unavailable"));
    await query("SELECT 1");
  });

  await t.test("a deadline and a cancellation are told apart", async () => {
    const timedOut = { category: "deadline_exceeded" };
    await assert.rejects(query(ENDLESS, { profile: "report" }), timedOut);
    assert.deepEqual(await receipts(), failed("deadline_exceeded"));
    const controller = new AbortController();
    faults.started = () => controller.abort();
    await assert.rejects(query(ENDLESS, {}, { signal: controller.signal }), timedOut);
    assert.deepEqual(await receipts(), failed("cancelled"));
  });

  const revocations = {
    grant: ({ id }) => grants.revoke(OPERATOR, id),
    token: ({ tokenId }) => tokens.revoke(OPERATOR, tokenId),
    account: ({ name }) => accounts.disable(OPERATOR, name),
  };
  for (const [what, revoke] of Object.entries(revocations)) {
    await t.test(`losing the ${what} mid-query releases no rows`, async () => {
      const name = `${what}@example.com`;
      const { id } = await accounts.add(OPERATOR, { name, role: "admin" });
      await grants.set(OPERATOR, id, SQL_SCOPE);
      const { id: tokenId, token } = await tokens.create(OPERATOR, id);
      const call = () => weir.callTool(token, "data__query", { sql: "SELECT a FROM t" });
      faults.computed = () => revoke({ id, name, tokenId });
      await ends(call(), "access_denied", failed("authority_unavailable"));
      await ends(call(), "access_denied", []);
    });
  }

  await t.test("without an admission receipt, the source is not touched", async () => {
    faults.write.admin_sql_admission = failing;
    faults.started = () => assert.fail("the engine ran");
    await ends(query("SELECT a FROM t"), "unavailable", []);
    assert.ok(faults.started);
    faults.started = undefined;
  });

  await t.test("without a release receipt, no rows are released", () => {
    faults.write.admin_sql_release = failing;
    return ends(query("SELECT a FROM t"), "unavailable", failed("release_unavailable"));
  });

  await t.test("a release whose acknowledgement is lost stands, and the rows are withheld", () => {
    faults.write.admin_sql_release = (commit) => commit().then(failing);
    return ends(query("SELECT a FROM t"), "unavailable", [ADMISSION, "admin_sql_release complete"]);
  });

  await t.test("a failure that cannot be recorded is unavailable, and left unresolved", () => {
    faults.write.admin_sql_failure = failing;
    return ends(query("SELECT json('{' || a) FROM t"), "unavailable", [ADMISSION]);
  });

  await t.test("SQL, parameters and results reach neither the store nor the log", async () => {
    const parameters = typed({ p: "PLANTED" });
    await query("SELECT 'PLANTED' AS PLANTED, :p -- PLANTED", { parameters });
    await refused(query("SELECT PLANTED FROM t", { parameters }), "invalid_request");
    await refused(query("SELECT json_extract('{}', :p)", { parameters }), "invalid_request");
    // Reading these tables first flushes whatever is waiting to be written to them.
    await query("SELECT count(*) FROM audit_events, data_query_executions");
    const files = address.path ? [address.path, `${address.path}-wal`].filter(existsSync) : [];
    const stored = [
      await everythingIn(state),
      ...files.map((file) => readFileSync(file, "latin1")),
    ];
    assert.match(stored[0], /admin_sql_release/);
    assert.doesNotMatch(stored.join() + JSON.stringify(deployment.logs), /PLANTED/i);
  });

  await t.test("an engine that dies is recorded as unavailable", () => {
    faults.started = (engine) => engine.close();
    return ends(query(ENDLESS), "unavailable", failed("execution_unavailable"));
  });
});
