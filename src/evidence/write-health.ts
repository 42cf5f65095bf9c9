import type { Clock } from "../clock.ts";
import { WeirError } from "../errors.ts";
import type { WriteOptions } from "../state/state-store.ts";
import type { Metrics, WriteOperation } from "./metrics.ts";

export interface WriteCounts {
  calls: bigint;
  failures: bigint;
  durationNs: bigint;
  waits: bigint;
  waitNs: bigint;
}

/** Counts one instance's evidence writes in memory, where a failing store cannot hide them. */
export class WriteHealth {
  readonly counts: Readonly<Record<WriteOperation, WriteCounts>> = {
    begin: noWrites(),
    checkpoint: noWrites(),
    finalize: noWrites(),
  };
  readonly #clock: Clock;
  readonly #metrics: Metrics;

  constructor(clock: Clock, metrics: Metrics) {
    this.#clock = clock;
    this.#metrics = metrics;
  }

  async measure(
    operation: WriteOperation,
    write: (options: Pick<WriteOptions, "onLockWait">) => Promise<void>,
  ): Promise<void> {
    const counts = this.counts[operation];
    const onLockWait = (ns: bigint) => {
      counts.waits++;
      counts.waitNs += ns;
      this.#metrics.observeWriterWait(operation, Number(ns) / 1e9);
    };
    const startedAt = this.#clock.elapsed();
    let failed = false;
    try {
      await write({ onLockWait });
    } catch (error) {
      // An admission that finds its authority gone was refused by a store that works.
      failed = !(error instanceof WeirError && error.reason === "access_denied");
      throw error;
    } finally {
      const ns = this.#clock.elapsed() - startedAt;
      counts.calls++;
      counts.durationNs += ns;
      if (failed) counts.failures++;
      this.#metrics.observeWrite(operation, failed ? "failure" : "success", Number(ns) / 1e9);
    }
  }
}

function noWrites(): WriteCounts {
  return { calls: 0n, failures: 0n, durationNs: 0n, waits: 0n, waitNs: 0n };
}
