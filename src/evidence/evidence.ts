import { type Clock, NS_PER_MS, NS_PER_SECOND } from "../clock.ts";
import type { Limits } from "../config/limits.ts";
import type { Attempt } from "../execution/attempt.ts";
import type { Recorder } from "../execution/recorder.ts";
import type { Slots } from "../execution/slots.ts";
import type { Log } from "../log.ts";
import type { StateSession, StateStore, WriteOptions } from "../state/state-store.ts";
import { pause } from "../waiting.ts";
import {
  admissionStatements,
  checkpoint,
  finalize,
  othersAreWriting,
  recover,
} from "./attempt-ledger.ts";
import { finishedRecord, openRow } from "./attempt-row.ts";
import { createInstance } from "./instance.ts";
import type { Metrics } from "./metrics.ts";
import { observe } from "./observations.ts";
import { EVIDENCE_PUBLICATION } from "./publication.ts";
import { prune } from "./retention.ts";
import { WriteHealth } from "./write-health.ts";
import { BATCH_DELAY_MS, WriteQueue } from "./write-queue.ts";

export interface EvidenceParts {
  readonly state: StateStore;
  readonly tenant: string;
  readonly clock: Clock;
  readonly log: Log;
  readonly limits: Limits;
  readonly slots: Slots;
  readonly metrics: Metrics;
  /** How long a read waits for the next batch of another instance that is writing. */
  readonly peerWaitMs?: number;
}

/** The recorder of a deployment, which keeps the `data_query_*` tables. */
export interface Evidence extends Recorder {
  /**
   * If any of `tables` is evidence, stores all that this instance knows. Rejects if it cannot.
   * It also gives other instances the time to store what they have finished.
   */
  refresh(tables: readonly string[]): Promise<void>;
  /** Writes what is still queued. Never rejects. */
  close(): Promise<void>;
}

const WRITE_TIMEOUT_MS = 2000;
const PEER_WAIT_MS = 2 * BATCH_DELAY_MS;
const MAINTENANCE_INTERVAL_NS = 60n * NS_PER_SECOND;
const EVIDENCE_TABLES = new Set(EVIDENCE_PUBLICATION.tables.map(({ table }) => table.name));

export function createEvidence(parts: EvidenceParts): Evidence {
  const { state, tenant, clock, log, limits, slots, metrics, peerWaitMs = PEER_WAIT_MS } = parts;
  const instance = createInstance(tenant, clock);
  const health = new WriteHealth(clock, metrics);
  const observed = { instance, dialect: state.dialect, limits, slots, health };
  const admitted = new Set<Attempt>();
  let maintenanceDueAt = 0n;

  /** Whatever moves the rollups holds this lock, whichever instance it runs on. */
  function transact<T>(work: (session: StateSession) => Promise<T>, options?: WriteOptions) {
    const signal = AbortSignal.timeout(WRITE_TIMEOUT_MS);
    return state.transaction(work, { ...options, signal, lock: `evidence ${tenant}` });
  }

  async function maintain(session: StateSession) {
    const moreOverdue = await recover(session, instance);
    const moreExpired = await prune(session, instance);
    maintenanceDueAt = moreOverdue || moreExpired ? 0n : clock.now() + MAINTENANCE_INTERVAL_NS;
  }

  const queue = new WriteQueue((operation, batch) => {
    const work = async (session: StateSession) => {
      await (operation === "finalize" ? finalize : checkpoint)(session, instance, batch);
      // It rides with a batch, so that it costs no commit and an idle installation runs none.
      if (clock.now() >= maintenanceDueAt) await maintain(session);
    };
    return health.measure(operation, (options) => transact(work, options));
  }, log);

  function note(attempt: Attempt) {
    queue.add("checkpoint", { row: openRow(instance, attempt), sources: [] });
  }

  return {
    admit(attempt, queryId, commit) {
      admitted.add(attempt);
      const admission = { query_id: queryId, admitted_at: clock.now() };
      const statements = admissionStatements(Object.assign(openRow(instance, attempt), admission));
      return health.measure("begin", (options) => commit(statements, options));
    },
    checkpoint: note,
    finish(attempt) {
      admitted.delete(attempt);
      queue.add("finalize", finishedRecord(instance, attempt));
    },
    async refresh(tables) {
      if (!tables.some((table) => EVIDENCE_TABLES.has(table))) return;
      // Running queries, the reader among them, have taken their slots since they were admitted.
      for (const attempt of admitted) if (attempt.capacityOutcome) note(attempt);
      await queue.flush();
      const othersAreBehind = await transact(async (session) => {
        await maintain(session);
        await observe(session, observed, tables);
        return othersAreWriting(session, instance, BigInt(peerWaitMs) * NS_PER_MS);
      });
      if (othersAreBehind) await pause(peerWaitMs);
    },
    close: () => queue.close(),
  };
}
