import assert from "node:assert/strict";
import fc from "fast-check";
import { WeirError } from "../../src/errors.ts";
import { DIMENSIONS, LATENCY_BUCKETS } from "../../src/evidence/vocabulary.ts";
import { stateTest } from "../support/state.ts";
import { DAY, HOUR, manualClock, SECOND, startRecorder } from "./harness.ts";

const WIDTHS = { hour: HOUR, day: DAY };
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

/** Sums `values` by `key`, as a plain object. */
function sums(rows, key, values) {
  const totals = {};
  for (const row of rows) {
    const added = values(row).map((value) => BigInt(value ?? 0));
    totals[key(row)] = added.map((value, index) => value + (totals[key(row)]?.[index] ?? 0n));
  }
  return totals;
}

const counted = (value) => [1, value !== null, value === null, value];
const latencies = ({ duration_ns }) => [
  ...LATENCY_BUCKETS.map(({ boundNs }) => duration_ns !== null && duration_ns <= boundNs),
  duration_ns > 60n * SECOND,
];
const LATENCY_COLUMNS = [...LATENCY_BUCKETS.map(({ column }) => column), "latency_over_60s"];

async function assertRollupsMatchDetail(recorder) {
  const [[coverage], executions, phases, resources, sources, ...rollups] = await recorder.peek(
    ...["coverage", "executions", "phases", "resources", "source_usage", "rollups"],
    ...["diagnostic_rollups", "phase_rollups", "resource_rollups", "source_rollups"],
  );
  const attempts = executions.filter(({ outcome }) => outcome !== "in_progress");
  const byId = new Map(attempts.map((row) => [row.attempt_id, row]));
  assert.equal(byId.size, attempts.length);
  const joined = (rows) => rows.map((row) => ({ ...byId.get(row.attempt_id), ...row }));

  const phaseTime = sums(
    phases,
    (row) => row.attempt_id,
    (row) => [row.duration_ns],
  );
  for (const { attempt_id, outcome, duration_ns, uninstrumented_ns } of attempts) {
    if (outcome === "unresolved") assert.deepEqual([duration_ns, uninstrumented_ns], [null, null]);
    else assert.equal(phaseTime[attempt_id][0] + uninstrumented_ns, duration_ns);
  }

  const distributions = attempts.flatMap((row) =>
    DIMENSIONS.map((dimension) => ({ ...row, dimension, dimension_value: row[dimension] ?? "" })),
  );
  const timed = (row) => [...counted(row.duration_ns), ...latencies(row)];
  const timeColumns = ["duration_ns_sum", ...LATENCY_COLUMNS];
  const recounts = [
    [attempts, [], timed, timeColumns],
    [distributions, ["dimension", "dimension_value"], timed, timeColumns],
    [joined(phases), ["phase"], (row) => counted(row.duration_ns), ["duration_ns_sum"]],
    [joined(resources), ["measurement", "quality"], (row) => counted(row.value), ["value_sum"]],
    [
      joined(sources),
      ["source_table", "measurement"],
      (row) => [...counted(row.source_rows), row.source_bytes],
      ["source_rows_sum", "source_bytes_sum"],
    ],
  ];
  for (const [granularity, width] of Object.entries(WIDTHS)) {
    const bucket = (row) => row.bucket_start ?? row.received_at - (row.received_at % width);
    const hasDetail = (row) => bucket(row) >= (coverage?.detail_retained_from ?? 0n);
    const kept = (rows) => rows.filter((row) => row.granularity === granularity);
    for (const [index, [detail, keys, recount, totals]] of recounts.entries()) {
      const key = (row) => [bucket(row), row.mode, row.outcome, ...keys.map((k) => row[k])].join();
      const columns = ["attempts", "measured_count", "missing_count", ...totals];
      assert.deepEqual(
        sums(kept(rollups[index]).filter(hasDetail), key, (row) => columns.map((c) => row[c])),
        sums(detail.filter(hasDetail), key, recount),
      );
    }
    // This holds also where the detail has been pruned.
    const count = (rows) => sums(kept(rows), bucket, (row) => [row.attempts]);
    for (const dimension of DIMENSIONS) {
      const distribution = rollups[1].filter((row) => row.dimension === dimension);
      assert.deepEqual(count(distribution), count(rollups[0]));
    }
  }
  for (const row of rollups.flat()) assert.ok(row.attempts > 0n && row.missing_count >= 0n);
}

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
    await fc.assert(property, { seed: 6, numRuns: 40 });
  },
);
