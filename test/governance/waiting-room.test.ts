import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { systemClock } from "../../src/clock.ts";
import { Attempt } from "../../src/execution/attempt.ts";
import { approvalRecords } from "../../src/governance/approval-records.ts";
import { WaitingRoom } from "../../src/governance/waiting-room.ts";
import { pause } from "../../src/waiting.ts";
import { sqliteStore } from "../support/state.ts";

/** Only Node can be asked to while it runs. */
function collectGarbage() {
  if ("Deno" in globalThis) return;
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
}

test("a held call gives up on a store that hangs, even across a garbage collection", async () => {
  await using store = sqliteStore();
  const state = await store.open();
  const clock = systemClock;
  const records = approvalRecords({ state, tenant: "default", clock });
  const room = new WaitingRoom({ records, clock, checkpoint() {}, log() {} });
  const call = {
    attempt: new Attempt(clock, "library"),
    authority: { principal: { subjectId: "caller", kind: "admin", email: "dev-017@example.com" } },
    signal: AbortSignal.timeout(30_000),
    tool: "data__query",
    tables: [],
  };

  // The transaction holds the writer's lock for as long as the call waits.
  await state.transaction(async () => {
    const waiting = room.wait(call, { stage: "request", policies: ["hold"] });
    await pause();
    collectGarbage();
    await assert.rejects(waiting, { reason: "state_unavailable" });
  });
});
