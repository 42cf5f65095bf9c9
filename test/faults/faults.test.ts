import assert from "node:assert/strict";
import { serverTest } from "../support/postgres.ts";
import { runFaults } from "./driver.ts";
import { FAULTS } from "./faults.ts";

const PROGRAMS = { sqlite: ["prlimit"], postgres: ["prlimit", "initdb"] };

for (const [store, programs] of Object.entries(PROGRAMS)) {
  serverTest(`no fault lets a row leave without a receipt, on ${store}`, programs, async () => {
    const { injected, calls, receipts } = await runFaults({ store, count: FAULTS.length, seed: 1 });
    assert.equal(Object.keys(injected).length, FAULTS.length);
    assert.ok(calls.delivered > FAULTS.length);
    assert.ok(receipts.complete > calls.delivered, "a lost acknowledgement keeps its release");
  });
}
