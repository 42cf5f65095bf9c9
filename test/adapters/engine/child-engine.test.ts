import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { deploy, refused } from "../../support/deployment.ts";
import { receipts } from "../../support/http.ts";
import { engineProcesses, isRunning } from "../../support/processes.ts";
import { ENDLESS, series } from "../../support/series.ts";
import { eventually } from "../../support/waiting.ts";

const report = { profile: "report" };

async function failureOutcomes({ state }) {
  const sql =
    "SELECT outcome FROM weir.receipts WHERE kind = 'admin_sql_failure' ORDER BY recorded_at";
  return (await state.read({ sql })).map(({ outcome }) => outcome);
}

/** Starts an endless query, and resolves once it holds a slot. */
async function occupy(weir, signal = undefined) {
  const admissions = () => receipts(weir.state, "admission");
  const before = await admissions();
  const call = weir.query(ENDLESS, report, { signal });
  call.catch(() => {});
  await eventually(async () => (await admissions()) > before);
  await sleep(50);
  return { call };
}

test("the engine", async (t) => {
  const limits = { interactive: { runtime_seconds: 1 }, memory_bytes: 32 * 2 ** 20 };
  await using weir = await deploy({ config: { limits } });
  const works = async () => assert.deepEqual(await weir.rows("SELECT 1", report), [[1n]]);
  const lastOutcome = async () => (await failureOutcomes(weir)).at(-1);
  await works();

  await t.test("a deadline kills an endless query, while other requests are answered", async () => {
    const [child] = engineProcesses(process.pid);
    let ended = false;
    const call = refused(weir.query(ENDLESS), "deadline_exceeded: compute", /profile "report"/);
    call.finally(() => (ended = true));
    const health = await weir.weir.fetch(new Request("http://localhost/healthz"));
    assert.deepEqual([health.status, ended], [200, false]);
    await call;
    assert.equal(isRunning(child), false);
    assert.equal(await lastOutcome(), "deadline_exceeded");
    await works();
  });

  await t.test("overflow is refused at once, and a caller who leaves frees the slot", async () => {
    const leaving = new AbortController();
    const { call } = await occupy(weir, leaving.signal);
    await refused(weir.query("SELECT 1", report), "unavailable", /one at a time/);
    assert.equal(await lastOutcome(), "capacity_unavailable");
    leaving.abort();
    assert.equal((await call.catch((error) => error)).category, "deadline_exceeded");
    assert.equal(await lastOutcome(), "cancelled");
    await works();
  });

  await t.test("its death is an ordinary error", async () => {
    const { call } = await occupy(weir);
    process.kill(engineProcesses(process.pid)[0], "SIGKILL");
    await refused(call, "unavailable", /replaced/);
    assert.equal(await lastOutcome(), "execution_unavailable");
    await works();
  });

  await t.test("sorts and large values stop at the memory cap", async () => {
    const bombs = [
      `${series()} SELECT count(*) FROM (SELECT hex(randomblob(500)) FROM n GROUP BY 1)`,
      `${series()} SELECT count(DISTINCT randomblob(1000)) FROM n`,
      "SELECT length(hex(randomblob(100000000)))",
    ];
    for (const sql of bombs) {
      await refused(weir.query(sql, report), "limit_exceeded: compute/memory", /32 MiB/);
      assert.equal(await lastOutcome(), "resource_limit");
    }
    await works();
  });

  await t.test("many distinct statements do not use up the cap", async () => {
    const list = Array.from({ length: 400 }, (_, index) => index).join();
    for (let n = 1000; n < 1300; n++) {
      assert.deepEqual(await weir.rows(`SELECT ${n} IN (${list}) AS found`, report), [[0n]]);
    }
  });

  await t.test("closing leaves no process", async () => {
    await weir.weir.close();
    assert.deepEqual(engineProcesses(process.pid), []);
  });
});

test("each slot runs a query of its own", async () => {
  await using weir = await deploy({ config: { slots: 2 } });
  const leaving = new AbortController();
  const { call } = await occupy(weir, leaving.signal);
  assert.deepEqual(await weir.rows("SELECT 2", report), [[2n]]);
  leaving.abort();
  await assert.rejects(call, { reason: "cancelled" });
});
