import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deployConfig, deployEnvironment } from "../../../adapters/deno/deploy-settings.ts";
import { onDeno, runCli, spawnCli } from "../../support/cli.ts";
import { deploy, refused, scratchFolder } from "../../support/deployment.ts";
import { queryCall, receipts, send } from "../../support/http.ts";
import { connect } from "../../support/mcp.ts";
import { serverTest, startCluster } from "../../support/postgres.ts";
import { ENDLESS, series } from "../../support/series.ts";
import { eventually } from "../../support/waiting.ts";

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

serverTest("the Deno Deploy entry", ["deno", "initdb"], async (t) => {
  await using cluster = await startCluster();
  await using deployment = await deploy({ state: cluster.url });
  const { state, token } = deployment;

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
  const [, denoUrl] = await denoInstance.waitFor(/"listening","url":"(.*?)"/, "stderr");
  await using client = await connect(`${denoUrl}/mcp/admin`, token);

  await t.test("keeps its receipts in the attached database", async () => {
    await client.query("SELECT count(*) FROM t");
    assert.deepEqual(
      [await receipts(state, "admission"), await receipts(state, "release")],
      [1, 1],
    );
  });

  await t.test("stops a query at its memory cap", async () => {
    const sql = `${series(9000)}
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
