import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { NS_PER_SECOND } from "../../src/clock.ts";
import { withFailureLog } from "../../src/state/failure-log.ts";
import { sqliteStore, UNAVAILABLE } from "../support/state.ts";

const WRITE = [{ sql: "DELETE FROM weir.accounts" }];
const failed = (cause, failures) => ({
  level: "error",
  event: "state_store_failed",
  cause,
  failures,
});

test("each cause is logged at once, and a storm of it is counted", async () => {
  await using store = sqliteStore();
  const logs = [];
  let now = 0n;
  const state = withFailureLog(await store.open(), (e) => logs.push(e), { elapsed: () => now });

  await assert.rejects(state.write(WRITE, { signal: AbortSignal.abort() }), UNAVAILABLE);
  await assert.rejects(
    state.transaction(() => Promise.reject(new RangeError())),
    RangeError,
  );
  assert.deepEqual(logs, [], "neither is the store's fault");

  rmSync(store.address.path);
  for (let n = 0; n < 20; n++) await assert.rejects(state.write(WRITE), UNAVAILABLE);
  await assert.rejects(state.read({ sql: "SELECT no_such_column" }), UNAVAILABLE);
  now += 30n * NS_PER_SECOND;
  await assert.rejects(state.write(WRITE), UNAVAILABLE);
  assert.deepEqual(logs, [failed("replaced", 1), failed("other", 1), failed("replaced", 20)]);
});
