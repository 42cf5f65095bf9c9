import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { WeirError } from "../../src/errors.ts";
import { stateTest } from "../support/state.ts";
import { eventually } from "../support/waiting.ts";
import { DAY, HOUR, lines, manualClock, SECOND, startRecorder } from "./harness.ts";

stateTest("recovery and retention", async (store, t) => {
  const state = await store.open();
  const clock = manualClock();
  const start = (options) => startRecorder(state, clock, options);

  await t.test("an attempt is unresolved once its deadline and the grace have passed", async () => {
    await using recorder = start();
    await recorder.admit(recorder.receive());
    clock.advance(10n * SECOND - 1n);
    assert.deepEqual(lines(await recorder.read("executions"), "outcome"), ["in_progress"]);
    assert.deepEqual(await recorder.read("rollups"), []);
    clock.advance(1n);
    assert.deepEqual(lines(await recorder.read("executions"), "outcome", "reason", "duration_ns"), [
      "unresolved process_outcome_unknown null",
    ]);
    for (const table of ["rollups", "phase_rollups", "resource_rollups"]) {
      const counts = lines(await recorder.read(table), "measured_count", "missing_count");
      assert.deepEqual(new Set(counts), new Set(["0 1"]));
    }
    assert.deepEqual(lines(await recorder.read("rollups"), "duration_ns_sum"), ["null", "null"]);
  });

  await t.test("with no deadline it takes a day, and a late checkpoint moves it", async () => {
    await using recorder = start();
    const attempt = recorder.receive({ mode: "unknown" });
    recorder.evidence.checkpoint(attempt);
    clock.advance(DAY - 1n);
    assert.deepEqual(await recorder.read("rollups"), []);
    clock.advance(1n);
    assert.equal((await recorder.read("rollups"))[0].mode, "unknown");
    recorder.evidence.checkpoint(Object.assign(attempt, { mode: "prepared", template: "weekly" }));
    const rows = await recorder.read("diagnostic_rollups");
    const templates = rows.filter(({ dimension }) => dimension === "template");
    assert.deepEqual(lines(templates, "granularity", "mode", "outcome", "dimension_value"), [
      "day prepared unresolved weekly",
      "hour prepared unresolved weekly",
    ]);
  });

  await t.test("a checkpoint written after the admission does not undo it", async () => {
    await using recorder = start();
    const attempt = recorder.receive({ deadlineAt: clock.now() + HOUR });
    recorder.evidence.checkpoint(attempt);
    await recorder.admit(attempt);
    const [row] = await recorder.read("executions");
    assert.deepEqual([row.query_id, row.deadline_at], [attempt.queryId, attempt.deadlineAt]);
  });

  await t.test("an admission that commits after its outcome adds nothing", async () => {
    await using recorder = start();
    const attempt = recorder.receive();
    recorder.finish(attempt, new WeirError("deadline_exceeded"));
    await recorder.read("executions");
    await recorder.admit(attempt);
    assert.deepEqual(lines((await recorder.peek("executions"))[0], "outcome"), [
      "deadline_exceeded",
    ]);
    clock.advance(HOUR);
    assert.deepEqual(lines(await recorder.read("rollups"), "outcome", "attempts"), [
      "deadline_exceeded 1",
      "deadline_exceeded 1",
    ]);
  });

  await t.test("a late outcome replaces what is left after the hours were pruned", async () => {
    await using recorder = start();
    const attempt = recorder.receive();
    await recorder.admit(attempt);
    clock.advance(HOUR);
    await recorder.read("rollups");
    clock.advance(401n * DAY);
    assert.deepEqual(await recorder.read("executions"), []);
    recorder.finish(attempt);
    // A read would prune again, and so hide a revived hour.
    await recorder.evidence.close();
    const [rollups] = await recorder.peek("rollups");
    assert.deepEqual(lines(rollups, "granularity", "outcome", "attempts", "latency_over_60s"), [
      "day completed 1 1",
    ]);
  });

  await t.test("detail lasts 30 days, hours 400 and days 1,825", async () => {
    await using recorder = start();
    const receivedAt = clock.now();
    recorder.finish(recorder.receive());
    await recorder.read("occupancy");
    const keptAfter = async (days) => {
      clock.advance(receivedAt + days * DAY - clock.now());
      const rollups = lines(await recorder.read("rollups"), "granularity");
      const [executions, occupancy] = await recorder.peek("executions", "occupancy");
      return [executions.length, occupancy.length, ...rollups].join(" ");
    };
    assert.equal(await keptAfter(30n), "1 1 day hour");
    assert.equal(await keptAfter(31n), "0 0 day hour");
    assert.equal(await keptAfter(400n), "0 0 day hour");
    assert.equal(await keptAfter(401n), "0 0 day");
    assert.equal(await keptAfter(1825n), "0 0 day");
    assert.equal(await keptAfter(1826n), "0 0");
    const [coverage] = await recorder.read("coverage");
    assert.equal(coverage.observed_from, receivedAt);
    assert.equal(coverage.detail_retained_from, clock.now() - 30n * DAY);
    assert.equal(coverage.dropped_attempts, null);
  });

  await t.test("one pass prunes a bounded number of rows, and traffic catches up", async () => {
    await using recorder = start();
    for (let count = 0; count < 700; count++) {
      clock.advance(1n);
      recorder.finish(recorder.receive());
    }
    assert.equal((await recorder.read("executions")).length, 700);
    clock.advance(31n * DAY);
    assert.equal((await recorder.read("executions")).length, 200);
    recorder.finish(recorder.receive());
    await recorder.evidence.close();
    assert.equal((await recorder.peek("executions"))[0].length, 1);
  });
});

stateTest("writes", async (store, t) => {
  const state = await store.open();
  const clock = manualClock();
  const start = (options) => startRecorder(state, clock, options);

  await t.test("finished attempts share one commit, and then nothing more is written", async () => {
    await using recorder = start();
    for (let count = 0; count < 20; count++) recorder.finish(recorder.receive());
    await eventually(() => recorder.control.commits > 0);
    await recorder.evidence.refresh(["audit_events"]);
    await sleep(150);
    assert.equal(recorder.control.commits, 1);
    assert.equal((await recorder.peek("executions"))[0].length, 20);
  });

  await t.test("a read waits for the batch that another instance is gathering", async () => {
    await using writer = start();
    await using reader = start({ tenant: writer.tenant, peerWaitMs: 1500 });
    writer.finish(writer.receive());
    await eventually(() => writer.control.commits > 0);
    writer.finish(writer.receive(), new WeirError("policy_denied"));
    const outcomes = lines(await reader.read("executions"), "outcome");
    assert.deepEqual(outcomes, ["completed", "policy_denied"]);
  });

  await t.test("a failed write is counted, logged once and retried unasked", async () => {
    const outcomes = [];
    const metrics = { observeWrite: (...write) => outcomes.push(write[1]), observeWriterWait() {} };
    await using recorder = start({ metrics });
    recorder.control.fault = "lose_acknowledgement";
    recorder.finish(recorder.receive());
    await eventually(() => outcomes.length >= 2);
    await assert.rejects(recorder.read("rollups"), { reason: "state_unavailable" });
    recorder.control.fault = undefined;
    await eventually(() => outcomes.includes("success"));
    assert.deepEqual(lines(await recorder.read("rollups"), "attempts"), ["1", "1"]);
    assert.deepEqual(lines(recorder.logs, "event"), ["evidence_write_failed"]);

    const health = await recorder.read("persistence_health");
    const calls = outcomes.length;
    assert.deepEqual(lines(health, "operation", "write_calls", "write_failures"), [
      "begin 0 0",
      "checkpoint 0 0",
      `finalize ${calls} ${calls - 1}`,
    ]);
    const waits = health.find(({ operation }) => operation === "finalize");
    assert.deepEqual(
      [waits.writer_wait_supported, waits.writer_wait_count],
      state.dialect === "sqlite" ? [1n, BigInt(calls)] : [0n, null],
    );
  });

  await t.test("an outage fills a bounded queue, and what is lost is logged", async () => {
    const recorder = start();
    recorder.control.fault = "refuse";
    for (let count = 0; count < 20_010; count++) recorder.finish(recorder.receive());
    await recorder.evidence.close();
    assert.deepEqual(lines(recorder.logs, "event", "records"), [
      "evidence_lost 20000",
      "evidence_overflow undefined",
      "evidence_write_failed undefined",
    ]);
  });

  await t.test("occupancy is stored only when selected, and saturates", async () => {
    await using recorder = start();
    const slot = recorder.slots.acquire();
    clock.advance(3n * SECOND);
    slot.release();
    clock.advance(SECOND);
    await recorder.read("executions");
    assert.deepEqual(await recorder.peek("occupancy"), [[]]);
    const fields = ["active", "occupied_slot_ns", "elapsed_ns", "counters_overflowed"];
    assert.deepEqual(lines(await recorder.read("occupancy"), ...fields), [
      "0 3000000000 4000000000 0",
    ]);
    let age = 0n;
    await using aged = startRecorder(state, { ...clock, elapsed: () => age });
    age = 2n ** 64n;
    assert.deepEqual(lines(await aged.read("occupancy"), ...fields), [`0 0 ${2n ** 63n - 1n} 1`]);
  });

  await t.test("an unfinished copy and an unfinished engine are graded honestly", async () => {
    await using recorder = start();
    const attempt = recorder.receive({
      engineUsage: { cpuNs: 7, peakResidentBytes: null, peakQuality: "exact" },
      sources: [
        { table: "empty", origin: "read", rows: 0, bytes: 0 },
        { table: "kept", origin: "retained", rows: 2, bytes: 16 },
        { table: "unfinished", origin: "read", rows: null, bytes: null },
      ],
    });
    await recorder.admit(attempt);
    recorder.finish(attempt, new WeirError("deadline_exceeded", { detail: "source_read" }));
    const sources = await recorder.read("source_usage");
    assert.deepEqual(lines(sources, "source_table", "measurement", "source_rows", "quality"), [
      "empty read 0 exact",
      "kept reuse 2 exact",
      "unfinished read null unavailable",
    ]);
    const resources = lines(await recorder.read("resources"), "measurement", "value", "quality");
    assert.deepEqual(
      resources.filter((line) => !line.endsWith("null unavailable")),
      ["engine_cpu_ns 7 lower_bound"],
    );
  });
});
