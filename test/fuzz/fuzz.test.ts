import assert from "node:assert/strict";
import { test } from "node:test";
import { runFuzz } from "./driver.ts";

test("damaged input is answered or refused, and never breaks what reads it", async () => {
  const { findings, outcomes } = await runFuzz({ count: 1350, seed: 1 });
  assert.deepEqual(findings, []);
  for (const [target, { answered }] of Object.entries(outcomes)) {
    assert.ok(answered >= 5, `too few ${target} get past the first check`);
  }
});
