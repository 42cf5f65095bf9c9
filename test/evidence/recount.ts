import assert from "node:assert/strict";
import { DIMENSIONS, LATENCY_BUCKETS } from "../../src/evidence/vocabulary.ts";
import { DAY, HOUR, SECOND } from "./harness.ts";

const WIDTHS = { hour: HOUR, day: DAY };

/** Sums `values` by `key`, as a plain object. */
export function sums(rows, key, values) {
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

/** Recounts all five rollups from the detail that a `startRecorder` sees. */
export async function assertRollupsMatchDetail(recorder) {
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
      ["source_table", "measurement", "quality"],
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
