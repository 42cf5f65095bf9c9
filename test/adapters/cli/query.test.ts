import assert from "node:assert/strict";
import { test } from "node:test";
import { runCli, runJson, spawnCli } from "../../support/cli.ts";
import { deploy, typed } from "../../support/deployment.ts";
import { receipts } from "../../support/http.ts";
import { ENDLESS } from "../../support/series.ts";
import { eventually } from "../../support/waiting.ts";

const SCHEMA = `CREATE TABLE t (id INTEGER, note TEXT, data BLOB);
  INSERT INTO t VALUES (1, 'two' || char(10) || 'lines', x'00ff'), (200, NULL, NULL), (3, '', NULL)`;

test("weir query", async (t) => {
  await using deployment = await deploy({ schema: SCHEMA });
  const { state } = deployment;
  const options = { cwd: deployment.folder, env: { WEIR_TOKEN: deployment.token } };

  await t.test("prints a table, and says that it is truncated", async () => {
    const sql = "-- every note\nSELECT * FROM t";
    const { code, stdout, stderr } = await runCli(["query", sql, "--limit", "2"], options);
    assert.equal(code, 0, stderr);
    assert.deepEqual(stdout.split("\n"), [
      " id  note        data",
      "---  ----------  -------",
      "  1  two\\nlines  x'00ff'",
      "200  NULL        NULL",
      "",
    ]);
    assert.match(stderr, /^2 rows, from 3 source rows\. Truncated/);
  });

  await t.test("reads a saved file from its input, and prints the document as JSON", async () => {
    const args = ["query", "-", "--param", "a=42", "--param", "b:text=42", "--profile", "report"];
    const result = await runJson(args, { ...options, input: "\ufeffSELECT :a,\r\n:b;\r\n" });
    assert.deepEqual(result.rows, [Object.values(typed({ a: 42n, b: "42" }))]);
    assert.equal(result.profile, "report");
  });

  await t.test("fails with the label and the hint", async () => {
    const { code, stdout, stderr } = await runCli(
      ["query", "SELECT nota FROM t", "--json"],
      options,
    );
    assert.deepEqual([code, JSON.parse(stdout).error], [1, "invalid_request"]);
    assert.match(stderr, /^weir: invalid_request\n.*note/);
  });

  await t.test("says how to get a token", async () => {
    const { code, stderr } = await runCli(["query", "SELECT 1"], { cwd: options.cwd });
    assert.equal(code, 1);
    assert.match(stderr, /Set WEIR_TOKEN/);
  });

  await t.test("ends quietly when its reader has left", async () => {
    await using running = spawnCli(["query", "SELECT zeroblob(9999) FROM t", "--json"], options);
    running.child.stdout.destroy();
    const { code, stderr } = await running.exited;
    assert.deepEqual([code, stderr], [0, ""]);
  });

  await t.test("cancels the query when it is interrupted", async () => {
    const admissions = await receipts(state, "admission");
    await using running = spawnCli(["query", ENDLESS, "--profile", "report"], options);
    await eventually(async () => (await receipts(state, "admission")) > admissions);
    assert.equal((await running.stop()).code, 130);
    assert.equal(await receipts(state, "failure", "cancelled"), 1);
  });
});
