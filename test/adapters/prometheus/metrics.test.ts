import assert from "node:assert/strict";
import { test } from "node:test";
import { register } from "prom-client";
import { prometheusMetrics } from "../../../adapters/prometheus/metrics.ts";

async function sample(series) {
  const { text } = await prometheusMetrics().render();
  const line = text
    .split("\n")
    .find((one) => one.startsWith(`aicontrols_data_evidence_${series} `));
  return Number(line?.split(" ")[1] ?? 0);
}

test("every store in the process adds to the same three series", async () => {
  const series = [
    'writes_total{operation="checkpoint",outcome="failure"}',
    'write_duration_seconds_count{operation="checkpoint",outcome="failure"}',
    'writer_wait_seconds_count{operation="checkpoint"}',
  ];
  const before = await Promise.all(series.map(sample));
  for (const metrics of [prometheusMetrics(), prometheusMetrics()]) {
    metrics.observeWrite("checkpoint", "failure", 0.25);
    metrics.observeWriterWait("checkpoint", 0.5);
  }
  assert.deepEqual(
    await Promise.all(series.map(sample)),
    before.map((count) => count + 2),
  );
  assert.match((await prometheusMetrics().render()).contentType, /^text\/plain; version=0\.0\.4/);
});

test("a host application's own registry is left alone", () => {
  prometheusMetrics();
  assert.deepEqual(register.getMetricsAsArray(), []);
});
