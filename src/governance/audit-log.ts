import { type Clock, NS_PER_DAY, NS_PER_SECOND } from "../clock.ts";
import type { AuditConfig } from "../config/governance.ts";
import type { Log } from "../log.ts";
import { insertRows } from "../state/insert-rows.ts";
import type { Statement, StateStore } from "../state/state-store.ts";
import { pause } from "../waiting.ts";
import type { AuditRow } from "./audit-rows.ts";

export interface AuditLogParts {
  readonly state: StateStore;
  readonly tenant: string;
  readonly clock: Clock;
  readonly log: Log;
}

const DEFAULTS = { retention_days: 400, buffer_rows: 10_000 };
const BATCH_DELAY_MS = 200;
/** A SQLite write blocks the event loop, so each commit is kept short. */
const BATCH_ROWS = 128;
const WRITE_TIMEOUT_MS = 2000;
/** After these, a retry waits for the next call or flush, so no timer keeps the process alive. */
const TIMED_RETRIES = 4;
const PRUNE_ROWS = 1000n;
const PRUNE_INTERVAL_NS = 60n * NS_PER_SECOND;

/**
 * Writes audit rows behind the calls that they describe, in batches. A write whose acknowledgement
 * is lost is repeated, so a row may be stored twice.
 */
export class AuditLog {
  readonly #parts: AuditLogParts;
  readonly #capacity: number;
  readonly #retentionNs: bigint;
  /** Oldest first. A row stays until its write is acknowledged. */
  readonly #buffer: AuditRow[] = [];
  #writing: Promise<void> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #written = 0;
  #dropped = 0;
  #failures = 0;
  #pruneAt = 0n;
  #closed = false;

  constructor(parts: AuditLogParts, config: AuditConfig = {}) {
    const { retention_days, buffer_rows } = { ...DEFAULTS, ...config };
    this.#parts = parts;
    this.#capacity = buffer_rows;
    this.#retentionNs = BigInt(retention_days) * NS_PER_DAY;
  }

  /** Never blocks. Rows that do not fit the buffer are dropped, and counted in the log. */
  add(rows: readonly AuditRow[]): void {
    for (const row of rows) {
      if (this.#buffer.length < this.#capacity) this.#buffer.push(row);
      else this.#dropped += 1;
    }
    const isFilling = this.#buffer.length >= Math.min(BATCH_ROWS, this.#capacity / 2);
    // A flood of calls can starve timers, so a filling buffer does not wait for one.
    if (isFilling && !this.#writing && this.#failures === 0) void this.flush();
    else this.#schedule();
  }

  /** Writes the rows added so far. Never rejects: those that fail stay for the next try. */
  async flush(): Promise<void> {
    const target = this.#written + this.#buffer.length;
    while (this.#written < target) {
      this.#writing ??= this.#writeBatch().finally(() => {
        this.#writing = undefined;
      });
      await this.#writing;
      if (this.#failures > 0) return;
      // Requests get a turn between the batches of a backlog.
      if (this.#written < target) await pause();
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.flush();
    this.#dropped += this.#buffer.splice(0).length;
    this.#reportDropped();
  }

  #schedule(): void {
    if (this.#timer !== undefined || this.#closed) return;
    const delayMs = BATCH_DELAY_MS * 2 ** Math.min(this.#failures, TIMED_RETRIES);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      void this.flush();
    }, delayMs);
  }

  async #writeBatch(): Promise<void> {
    const { state, clock, log } = this.#parts;
    const rows = this.#buffer.slice(0, BATCH_ROWS);
    const now = clock.now();
    const pruning = now >= this.#pruneAt ? this.#pruning(now - this.#retentionNs) : [];
    try {
      const signal = AbortSignal.timeout(WRITE_TIMEOUT_MS);
      const inserts = insertRows("weir.audit_events", rows);
      const results = await state.write([...pruning, ...inserts], { signal });
      const pruned = results.slice(0, pruning.length);
      this.#buffer.splice(0, rows.length);
      this.#written += rows.length;
      this.#failures = 0;
      const caughtUp = pruned.length > 0 && pruned.every(({ changes }) => changes < PRUNE_ROWS);
      if (caughtUp) this.#pruneAt = now + PRUNE_INTERVAL_NS;
    } catch {
      this.#failures += 1;
      log({ level: "warn", event: "audit_write_failed", buffered_rows: this.#buffer.length });
      if (this.#failures <= TIMED_RETRIES) this.#schedule();
    }
    this.#reportDropped();
  }

  #pruning(before: bigint): Statement[] {
    const oldest = (table: string, timeColumn: string) => ({
      sql: `DELETE FROM ${table} WHERE id IN (
              SELECT id FROM ${table}
              WHERE tenant_id = ? AND ${timeColumn} < ?
              ORDER BY ${timeColumn} LIMIT ?)`,
      args: [this.#parts.tenant, before, PRUNE_ROWS],
    });
    return [oldest("weir.audit_events", "occurred_at"), oldest("weir.approvals", "created_at")];
  }

  #reportDropped(): void {
    if (this.#dropped === 0) return;
    this.#parts.log({ level: "error", event: "audit_rows_dropped", rows: this.#dropped });
    this.#dropped = 0;
  }
}
