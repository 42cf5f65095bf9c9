import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { onDeno, onNode, runCli, serveCli } from "../support/cli.ts";
import { deploy, refused } from "../support/deployment.ts";
import { connect } from "../support/mcp.ts";
import { serverTest, startCluster } from "../support/postgres.ts";

const MAIN = "adapters/cli/main.ts";
const GRANT = "/api/v1/data-access/admin-sql/grant";

async function request(instance, method, path, token, body = undefined) {
  const authorization = token && { authorization: `Bearer ${token}` };
  const response = await fetch(instance.url + path, {
    method,
    headers: { "content-type": "application/json", ...authorization },
    body: body && JSON.stringify(body),
  });
  return { status: response.status, ...JSON.parse((await response.text()) || "{}") };
}

serverTest("Node and Deno share one PostgreSQL state store", ["deno", "initdb"], async (t) => {
  await using cluster = await startCluster();
  await using deployment = await deploy({ state: cluster.url });
  const { folder: cwd, email, password, token, state } = deployment;
  await using node = await serveCli(["serve"], { cwd, command: onNode(MAIN) });
  await using deno = await serveCli(["serve"], { cwd, command: onDeno(MAIN) });

  let instances = [node, deno];
  const alternate = (_, init) => fetch(`${instances.reverse()[0].url}/mcp/admin`, init);
  await using client = await connect(node.url, token, { fetch: alternate });
  const answered = [];
  const ask = async () => answered.push((await client.query("SELECT count(*) FROM t")).query_id);

  await t.test("a change made through one binds the other at once", async () => {
    const login = await request(node, "POST", "/api/v1/auth/login", "", { email, password });
    const switchSql = async (instance, enabled) => {
      const { revision } = await request(instance, "GET", GRANT, login.token);
      const change = { expected_revision: revision, enabled };
      assert.equal((await request(instance, "PUT", GRANT, login.token, change)).status, 200);
    };
    for (const instance of [node, deno]) {
      await switchSql(instance, false);
      for (const _ of instances) await refused(ask(), "access_denied");
      await switchSql(instance, true);
      for (const _ of instances) await ask();
    }
    assert.equal((await request(deno, "POST", "/api/v1/auth/logout", login.token)).status, 204);
    assert.equal((await request(node, "GET", GRANT, login.token)).status, 401);
  });

  await t.test("killing one among calls loses the receipts of no answered query", async () => {
    const killed = sleep(100).then(() => deno.stop("SIGKILL"));
    await assert.rejects(async () => {
      for (;;) await ask();
    }, TypeError);
    await killed;
    instances = [node];
    await ask();

    const receipts = await state.read({ sql: "SELECT query_id, kind FROM weir.receipts" });
    const written = new Set(receipts.map(({ query_id, kind }) => `${query_id} ${kind}`));
    for (const id of answered) {
      assert.ok(written.has(`${id} admin_sql_admission`) && written.has(`${id} admin_sql_release`));
    }
  });

  await t.test("a revocation from the command line binds a running instance at once", async () => {
    assert.equal((await runCli(["grant", "revoke", email], { cwd })).code, 0);
    await refused(ask(), "access_denied", /revoked/);
  });
});
