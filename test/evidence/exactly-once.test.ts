import assert from "node:assert/strict";
import fc from "fast-check";
import { WeirError } from "../../src/errors.ts";
import { seeded } from "../support/seeds.ts";
import { stateTest } from "../support/state.ts";
import { DAY, HOUR, manualClock, SECOND, startRecorder } from "./harness.ts";
import { assertRollupsMatchDetail, sums } from "./recount.ts";

const ERRORS = [
  new WeirError("resource_limit", { detail: "source_read/source_rows" }),
  new WeirError("policy_denied"),
  new WeirError("response_blocked"),
];

const step = (weight, kind, fields = {}) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), on: fc.nat(1), pick: fc.nat(5), ...fields }),
});
const steps = fc.array(
  fc.oneof(
    step(6, "receive"),
    step(5, "admit"),
    step(2, "checkpoint", { template: fc.constantFrom("a", "b") }),
    step(3, "work", { rows: fc.option(fc.nat(1000)) }),
    step(5, "finish", {
      error: fc.option(fc.constantFrom(...ERRORS), { freq: 2, nil: undefined }),
    }),
    step(5, "read"),
    step(1, "crash"),
    step(3, "fault", {
      fault: fc.constantFrom(undefined, undefined, "roll_back", "lose_acknowledgement"),
    }),
    step(4, "wait", { ns: fc.constantFrom(3_000_000n, 11n * SECOND, 70n * SECOND, HOUR, DAY) }),
    step(1, "wait", { ns: fc.constantFrom(31n * DAY, 401n * DAY) }),
  ),
  { minLength: 25, maxLength: 50 },
);

async function play(states, script) {
  const clock = manualClock();
  const first = startRecorder(states[0], clock);
  const start = (on) => startRecorder(states[on], clock, { tenant: first.tenant });
  const current = [first, start(1)];
  const everyRecorder = [...current];
  const running = [[], []];
  const received = [];

  async function perform({ kind, on, pick, ...given }) {
    const recorder = current[on];
    const attempt = running[on][pick % running[on].length];
    if (kind === "receive") {
      running[on].push(recorder.receive({ mode: pick % 2 ? "sql" : "prepared" }));
      received.push(running[on].at(-1));
    } else if (kind === "wait") clock.advance(given.ns);
    else if (kind === "fault") recorder.control.fault = given.fault;
    else if (kind === "read") {
      await recorder.read("rollups").catch((error) => {
        assert.ok(error instanceof WeirError, error);
      });
      await assertRollupsMatchDetail(recorder);
    } else if (kind === "crash") {
      await recorder.crash();
      current[on] = start(on);
      everyRecorder.push(current[on]);
      running[on] = [];
    } else if (!attempt) return;
    else if (kind === "admit" && !attempt.deadlineAt) {
      await recorder.admit(attempt).catch((error) => assert.ok(recorder.control.fault, error));
    } else if (kind === "checkpoint") {
      attempt.template = given.template;
      recorder.evidence.checkpoint(attempt);
    } else if (kind === "work" && attempt.queryId) {
      const { rows } = given;
      attempt.enter("compute");
      attempt.sources = [{ table: "t", origin: pick % 2 ? "read" : "retained", rows, bytes: rows }];
      attempt.engineUsage = { cpuNs: rows, peakResidentBytes: 4096, peakQuality: "exact" };
      if (rows !== null) attempt.result = { rows: 1, bytes: 30, truncated: false };
    } else if (kind === "finish") {
      running[on].splice(running[on].indexOf(attempt), 1);
      recorder.finish(attempt, given.error);
    }
  }

  try {
    for (const next of script) await perform(next);
    for (const [on, recorder] of current.entries()) {
      recorder.control.fault = undefined;
      for (const attempt of running[on]) recorder.finish(attempt);
      await recorder.read("rollups");
    }
    clock.advance(DAY + SECOND);
    const rollups = await current[0].read("rollups");
    await assertRollupsMatchDetail(current[0]);

    // Every attempt that any commit named counts once, whatever became of its detail.
    const [{ daily_retained_from }] = await current[0].read("coverage");
    const stored = received.filter(
      ({ id, receivedAt }) =>
        receivedAt >= daily_retained_from &&
        everyRecorder.some(({ control }) => control.committed.has(id)),
    );
    const daily = rollups.filter(({ granularity }) => granularity === "day");
    assert.deepEqual(
      sums(
        daily,
        (row) => `${row.bucket_start} ${row.mode}`,
        (row) => [row.attempts],
      ),
      sums(
        stored,
        (one) => `${one.receivedAt - (one.receivedAt % DAY)} ${one.mode}`,
        () => [1],
      ),
    );
    if (everyRecorder.length === 2) {
      assert.equal(
        stored.length,
        received.filter((one) => one.receivedAt >= daily_retained_from).length,
      );
      assert.ok(daily.every(({ outcome }) => outcome !== "unresolved"));
    }
  } finally {
    await Promise.all(current.map((recorder) => recorder.crash()));
  }
}

stateTest(
  "rollups equal a recount through crashes, lost acknowledgements, late outcomes and pruning",
  async (store) => {
    const states = [await store.open(), await store.open()];
    const property = fc.asyncProperty(steps, (script) => play(states, script));
    await fc.assert(property, seeded(6, 40));
  },
);
