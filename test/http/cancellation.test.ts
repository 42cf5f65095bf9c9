import assert from "node:assert/strict";
import { test } from "node:test";
import { addAccount } from "../support/accounts.ts";
import { deploy } from "../support/deployment.ts";
import { queryCall, receipts, send } from "../support/http.ts";
import { connect, listen } from "../support/mcp.ts";
import { ENDLESS } from "../support/series.ts";
import { eventually } from "../support/waiting.ts";

test("an endless query", async (t) => {
  const config = { "limits.interactive.runtime_seconds": 120 };
  await using deployment = await deploy({ config });
  const { weir, services, state, token } = deployment;
  await using server = await listen(weir);
  await using client = await connect(`${server.url}/mcp/admin`, token);

  /** Starts a call, and resolves once it is admitted to a check that it was then cancelled. */
  async function admitted(start) {
    const admissions = await receipts(state, "admission");
    const cancellations = await receipts(state, "failure", "cancelled");
    const outcome = start().catch((error) => error);
    await eventually(async () => (await receipts(state, "admission")) > admissions);
    return async () => {
      await eventually(async () => (await receipts(state, "failure", "cancelled")) > cancellations);
      assert.equal((await client.query("SELECT 1")).complete, true);
      return await outcome;
    };
  }

  function postEndless(signal = undefined) {
    return fetch(`${server.url}/mcp`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(queryCall(ENDLESS, 0)),
      signal,
    }).then((response) => response.json());
  }

  await t.test("leaves /healthz answering, and stops when the SDK's client cancels", async () => {
    const controller = new AbortController();
    const wasCancelled = await admitted(() => client.query(ENDLESS, {}, controller));
    assert.deepEqual(await (await fetch(`${server.url}/healthz`)).json(), { status: "ok" });
    controller.abort();
    await wasCancelled();
  });

  await t.test("stops when its connection drops", async () => {
    const controller = new AbortController();
    const wasCancelled = await admitted(() => postEndless(controller.signal));
    controller.abort();
    await wasCancelled();
  });

  await t.test("is cancelled only by its own credential and id", async () => {
    const other = await addAccount(services, "other@example.com", "admin");
    const cancel = (token, requestId) => {
      const body = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } };
      return send(weir, "POST", "/mcp", { token, body });
    };
    const wasCancelled = await admitted(postEndless);
    await cancel(other.token, 0);
    await cancel(token, "0");
    await assert.rejects(client.query("SELECT 1"), { label: "unavailable" });
    assert.equal((await cancel(token, 0)).status, 202);
    assert.match((await wasCancelled()).result.content[0].text, /^deadline_exceeded/);
  });

  await t.test("is the only kind of call recorded as left by its caller", async () => {
    const sql = `SELECT delivery_state, count(*) FROM data_query_executions
                 WHERE delivery_state = 'caller_left' GROUP BY 1`;
    assert.deepEqual(await deployment.rows(sql), [["caller_left", 3n]]);
  });

  await t.test("still gets its reply when the server stops", async () => {
    const admissions = await receipts(state, "admission");
    const reply = postEndless();
    await eventually(async () => (await receipts(state, "admission")) > admissions);
    await Promise.all([server.close(), weir.close()]);
    assert.match((await reply).result.content[0].text, /^deadline_exceeded/);
  });
});
