import { createRequire } from "node:module";
import type * as Prometheus from "prom-client";
import type { Metrics } from "../../src/evidence/metrics.ts";

const BUCKET_SECONDS = [0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 2, 5];

let shared: Metrics | undefined;

/** The process's three evidence series. Every Weir in the process adds to the same ones. */
export function prometheusMetrics(): Metrics {
  shared ??= createMetrics();
  return shared;
}

function createMetrics(): Metrics {
  // The package's index also loads its cluster, push gateway and process collectors at start-up.
  const require = createRequire(import.meta.url);
  const Counter: typeof Prometheus.Counter = require("prom-client/lib/counter.js");
  const Histogram: typeof Prometheus.Histogram = require("prom-client/lib/histogram.js");
  const Registry: typeof Prometheus.Registry = require("prom-client/lib/registry.js");

  // A registry of its own leaves the host application's global one alone.
  const registry = new Registry();
  const writes = new Counter({
    name: "aicontrols_data_evidence_writes_total",
    help: "Completed evidence write calls, retries included.",
    labelNames: ["operation", "outcome"],
    registers: [registry],
  });
  const duration = new Histogram({
    name: "aicontrols_data_evidence_write_duration_seconds",
    help: "Elapsed time of evidence write calls, the wait for the writer lock included.",
    labelNames: ["operation", "outcome"],
    buckets: BUCKET_SECONDS,
    registers: [registry],
  });
  const writerWait = new Histogram({
    name: "aicontrols_data_evidence_writer_wait_seconds",
    help: "Time that evidence writes waited for the SQLite store's in-process writer lock.",
    labelNames: ["operation"],
    buckets: BUCKET_SECONDS,
    registers: [registry],
  });
  return {
    observeWrite(operation, outcome, seconds) {
      writes.inc({ operation, outcome });
      duration.observe({ operation, outcome }, seconds);
    },
    observeWriterWait: (operation, seconds) => writerWait.observe({ operation }, seconds),
    render: async () => ({ contentType: registry.contentType, text: await registry.metrics() }),
  };
}
