import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deployConfig, deployEnvironment } from "../../../adapters/deno/deploy-settings.ts";
import { onDeno, onNode, runCli, serveCli, spawnCli } from "../../support/cli.ts";
import { deploy, refused, scratchFolder } from "../../support/deployment.ts";
import { ENDLESS, eventually, OPERATOR, queryCall, receipts, send } from "../../support/http.ts";
import { connect } from "../../support/mcp.ts";
import { serverTest, startCluster } from "../../support/postgres.ts";

const settings = JSON.parse(readFileSync(new URL("../../../deno.json", import.meta.url), "utf8"));
// The entry's source, since a build may be missing or stale. `.ci/package.test.ts` runs the build.
const command = onDeno(settings.deploy.runtime.entrypoint.replace(/dist\/(.*)\.js$/, "$1.ts"));
const MiB = 1024 * 1024;

test("on Deno Deploy the state store is PostgreSQL, and WEIR_STATE wins", () => {
  const DATABASE_URL = "postgres://localhost/attached";
  const WEIR_STATE = "postgres://localhost/own";
  assert.equal(deployEnvironment({ DATABASE_URL, WEIR_STATE: "" }).WEIR_STATE, DATABASE_URL);
  assert.equal(deployEnvironment({ DATABASE_URL, WEIR_STATE }).WEIR_STATE, WEIR_STATE);
  assert.throws(
    () => deployEnvironment({ DATABASE_URL, WEIR_STATE: "state.db" }),
    /keeps no files/,
  );
});

test("on Deno Deploy the engine fits an instance, unless the config sizes it", () => {
  assert.equal(deployConfig({ slots: 1 }).limits.memory_bytes, 384 * MiB);
  assert.throws(() => deployConfig({ slots: 2 }), /fits one slot/);
  const sized = { slots: 2, limits: { memory_bytes: 1024 * MiB } };
  assert.deepEqual(deployConfig(sized), sized);
});

serverTest("the Deno Deploy entry refuses to start without a database", ["deno"], async () => {
  const { code, stderr } = await runCli([], { command });
  assert.equal(code, 1);
  assert.match(stderr, /^weir: Deno Deploy keeps no files.*DATABASE_URL/);
});

serverTest("the Deno Deploy entry beside a Node instance", ["deno", "initdb"], async (t) => {
  await using cluster = await startCluster();
  await using deployment = await deploy({ state: cluster.url });
  const { services, state, token } = deployment;

  // All that a platform is given: the committed config, and the environment.
  await using checkout = scratchFolder();
  copyFileSync(deployment.configFile, join(checkout.path, "weir.yaml"));
  copyFileSync(deployment.sourcePath, join(checkout.path, "source.db"));
  const env = { DATABASE_URL: cluster.url, HOST: "127.0.0.1", PORT: "0", DENO_DEPLOY: "true" };
  await using denoInstance = spawnCli([], {
    command,
    cwd: checkout.path,
    env: { ...env, WEIR_SOURCE: "source.db" },
  });
  await using nodeInstance = await serveCli(["serve"], {
    command: onNode("adapters/cli/main.ts"),
    cwd: deployment.folder,
  });
  const [, denoUrl] = await denoInstance.waitFor(/"listening","url":"(.*?)"/, "stderr");

  let targets = [denoUrl, nodeInstance.url];
  const alternate = (_, init) => fetch(`${targets.reverse()[0]}/mcp/admin`, init);
  await using client = await connect(denoUrl, token, { fetch: alternate });

  await t.test("serves a client that alternates between them", async () => {
    for (let call = 0; call < 4; call++) await client.query("SELECT count(*) FROM t");
    assert.equal(await receipts(state, "release"), 4);
  });

  await t.test("is bound at once by a revocation, as the other is", async () => {
    const { accounts, grants } = services.access;
    const { id } = await accounts.find(deployment.email);
    const { scope } = await grants.revoke(OPERATOR, id);
    for (const _ of targets) await refused(client.query("SELECT 1"), "access_denied");
    await grants.set(OPERATOR, id, scope, { replace: true });
  });

  await t.test("goes on when the other is killed, and no receipt is lost", async () => {
    for (const _ of targets) await client.query("SELECT 1");
    await nodeInstance.stop("SIGKILL");
    targets = [denoUrl];
    await client.query("SELECT 1");
    assert.deepEqual(
      [await receipts(state, "admission"), await receipts(state, "release")],
      [7, 7],
    );
  });

  await t.test("stops a query at its memory cap", async () => {
    const sql = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9000)
                 SELECT count(DISTINCT i || hex(zeroblob(30000))) FROM n`;
    await refused(client.query(sql, { profile: "report" }), "limit_exceeded: compute/memory");
  });

  await t.test("stops cleanly on SIGINT during a query, having written no file", async () => {
    const admissions = await receipts(state, "admission");
    const remote = { fetch: (request) => fetch(request) };
    const body = queryCall(ENDLESS);
    body.params.arguments.profile = "report";
    const reply = send(remote, "POST", "/mcp", { base: denoUrl, token, body });
    await eventually(async () => (await receipts(state, "admission")) > admissions);
    // A stop that outlasts its limit, which is inside the platform's, exits with 1.
    assert.equal((await denoInstance.stop("SIGINT")).code, 0);
    assert.match((await reply).body.result.content[0].text, /^deadline_exceeded/);
    assert.equal(await receipts(state, "failure", "cancelled"), 1);
    assert.deepEqual(readdirSync(checkout.path).sort(), ["source.db", "weir.yaml"]);
  });
});
