import assert from "node:assert/strict";
import { test } from "node:test";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { environment, runCli, spawnCli, WEIR } from "../../support/cli.ts";
import { deploy } from "../../support/deployment.ts";
import { queryCall, receipts, rpc } from "../../support/http.ts";
import { connectOver } from "../../support/mcp.ts";
import { ENDLESS } from "../../support/series.ts";
import { eventually } from "../../support/waiting.ts";

test("weir stdio", async (t) => {
  await using deployment = await deploy({ config: { "limits.interactive.runtime_seconds": 120 } });
  const { state, configFile, token } = deployment;
  const args = ["stdio", "--config", configFile];
  const env = { WEIR_TOKEN: token };

  await t.test("serves the SDK's client", async (t) => {
    const [command, ...first] = WEIR;
    const launch = { command, args: [...first, ...args], env: environment(env), stderr: "ignore" };
    await using client = await connectOver(new StdioClientTransport(launch));
    const errors = [];
    client.onerror = (error) => errors.push(error);
    assert.ok((await client.toolNames()).includes("data__query"));

    await t.test("whose parallel calls all get the one slot in turn", async () => {
      const numbers = ["1", "2", "3", "4", "5", "6"];
      const results = await Promise.all(numbers.map((n) => client.query(`SELECT ${n}`)));
      assert.deepEqual(
        results.map(({ rows }) => rows[0][0].value),
        numbers,
      );
    });

    await t.test("which can cancel a running call and a waiting one", async () => {
      const admissions = await receipts(state, "admission");
      const [running, waiting] = [new AbortController(), new AbortController()];
      const cancelled = [running, waiting].map(({ signal }) =>
        assert.rejects(client.query(ENDLESS, {}, { signal })),
      );
      const next = client.query("SELECT 1");
      await eventually(async () => (await receipts(state, "admission")) > admissions);
      await client.ping();
      waiting.abort();
      running.abort();
      await Promise.all([...cancelled, next]);
      assert.equal(await receipts(state, "admission"), admissions + 2);
      assert.equal(await receipts(state, "failure", "cancelled"), 1);
      assert.deepEqual(errors, []);
    });
  });

  await t.test(
    "answers bad lines, writes only the protocol, and exits with its input",
    async () => {
      await using running = spawnCli(args, { env });
      const lines = ["{", "", " ".repeat(2_000_000), JSON.stringify(queryCall("SELECT 1", 1))];
      running.child.stdin.write(`${lines.join("\r\n")}\r\n`);
      await running.waitFor(/"id":1/);
      running.child.stdin.end(JSON.stringify(queryCall(ENDLESS, 2)));
      const { code, stdout } = await running.exited;
      const replies = stdout.trim().split("\n").map(JSON.parse);
      assert.equal(code, 0);
      assert.deepEqual(
        replies.map(({ id, error, result }) => [id, error?.code ?? result.isError]),
        [
          [null, -32700],
          [null, -32600],
          [1, undefined],
          [2, true],
        ],
      );
    },
  );

  await t.test("refuses to start with a token that does not work", async () => {
    const input = JSON.stringify(rpc("tools/list"));
    const { code, stdout, stderr } = await runCli(args, { input, env: { WEIR_TOKEN: "weir_x" } });
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, /WEIR_TOKEN is unknown or revoked/);
  });
});
