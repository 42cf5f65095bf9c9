import type { Log } from "../log.ts";
import { pause } from "../waiting.ts";
import type { Entry } from "./attempt-ledger.ts";
import type { AttemptRecord } from "./attempt-row.ts";
import type { WriteOperation } from "./metrics.ts";

export type QueuedOperation = Exclude<WriteOperation, "begin">;

/** Commits one batch. It is given the same entries again after it rejects. */
export type WriteBatch = (operation: QueuedOperation, batch: Entry[]) => Promise<void>;

/** The pause after each write. A record that arrives outside one is written at once. */
export const BATCH_DELAY_MS = 50;
/** The SQLite store holds the event loop, and every other writer, while it writes a batch. */
const BATCH_ENTRIES = 64;
const MAX_ENTRIES = 20_000;
const MAX_RETRY_MS = 5000;
const QUICK_FAILURE_MS = 500;

/** Holds records until they are committed, in order and in batches, off the path of any call. */
export class WriteQueue {
  readonly #write: WriteBatch;
  readonly #log: Log;
  readonly #entries: (Entry & { readonly operation: QueuedOperation })[] = [];
  #sequence = 0n;
  #pausedUntil = 0;
  #writing: Promise<void> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #retry: AbortSignal | undefined;
  #failures = 0;
  #overflowing = false;
  #stopped = false;

  constructor(write: WriteBatch, log: Log) {
    this.#write = write;
    this.#log = log;
  }

  add(operation: QueuedOperation, { row, sources }: AttemptRecord): void {
    const full = this.#entries.length >= MAX_ENTRIES;
    if (full && !this.#overflowing) this.#log({ level: "error", event: "evidence_overflow" });
    this.#overflowing = full;
    if (full) return;
    this.#entries.push({ row, sources, operation, sequence: ++this.#sequence });
    // A flood of calls can starve timers, so a full batch does not wait for one.
    if (this.#entries.length >= BATCH_ENTRIES && !this.#retry) this.#writeInBackground();
    else this.#schedule();
  }

  /** Resolves once everything added before the call is committed. Rejects if it cannot be. */
  async flush(): Promise<void> {
    const through = this.#sequence;
    // A write that was under way may fail for a fault that has passed. But a store that hangs gets
    // no second try, since a query and a stopping process both have only seconds.
    const retryUntil = performance.now() + QUICK_FAILURE_MS;
    await this.#writeThrough(through).catch((error) =>
      performance.now() < retryUntil ? this.#writeThrough(through) : Promise.reject(error),
    );
  }

  /** Stops the timers, and makes a last attempt at what is left. */
  async close(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.flush().catch(() => {
      this.#log({ level: "error", event: "evidence_lost", records: this.#entries.length });
    });
  }

  async #writeThrough(sequence: bigint): Promise<void> {
    const pending = () => (this.#entries[0]?.sequence ?? sequence + 1n) <= sequence;
    while (pending()) {
      await this.#writeBatch();
      if (pending()) await pause();
    }
  }

  #schedule(): void {
    if (this.#stopped || this.#timer || this.#retry || this.#writing) return;
    if (this.#entries.length === 0) return;
    if (this.#failures === 0) {
      const waitMs =
        this.#entries.length < BATCH_ENTRIES ? this.#pausedUntil - performance.now() : 0;
      this.#timer = setTimeout(this.#writeInBackground, Math.max(waitMs, 0));
      return;
    }
    // Unlike `setTimeout`, this keeps no runtime alive for the length of an outage.
    this.#retry = AbortSignal.timeout(Math.min(BATCH_DELAY_MS * 2 ** this.#failures, MAX_RETRY_MS));
    this.#retry.addEventListener("abort", this.#writeInBackground);
  }

  readonly #writeInBackground = () => {
    // The failure is counted and logged where it happens, and the batch stays queued.
    if (!this.#stopped && !this.#writing) this.#writeBatch().catch(() => {});
  };

  #writeBatch(): Promise<void> {
    clearTimeout(this.#timer);
    this.#retry?.removeEventListener("abort", this.#writeInBackground);
    this.#timer = undefined;
    this.#retry = undefined;
    this.#writing ??= this.#commitOldest().finally(() => {
      this.#writing = undefined;
      this.#pausedUntil = performance.now() + BATCH_DELAY_MS;
      this.#schedule();
    });
    return this.#writing;
  }

  async #commitOldest(): Promise<void> {
    const oldest = this.#entries.slice(0, BATCH_ENTRIES);
    const operation = oldest[0]?.operation;
    if (!operation) return;
    const other = oldest.findIndex((entry) => entry.operation !== operation);
    const batch = other < 0 ? oldest : oldest.slice(0, other);
    try {
      await this.#write(operation, batch);
    } catch (error) {
      if (this.#failures++ === 0) {
        this.#log({ level: "warn", event: "evidence_write_failed", operation });
      }
      throw error;
    }
    this.#failures = 0;
    this.#entries.splice(0, batch.length);
  }
}
