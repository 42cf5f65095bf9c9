import type { Authority } from "../access/authority.ts";
import { type Clock, NS_PER_MS } from "../clock.ts";
import type { Limits, Profile } from "../config/limits.ts";
import { asWeirError, FAILURE_OUTCOMES, WeirError } from "../errors.ts";
import type { Plan } from "../planner/plan.ts";
import { randomId } from "../random-id.ts";
import type { JobResult, SourceUsage } from "../snapshot/job.ts";
import type { StateTables } from "../snapshot/state-rows.ts";
import { byteLength } from "../values/text.ts";
import type { Parameters } from "../values/typed-value.ts";
import type { Attempt, ResultSize } from "./attempt.ts";
import { Deadline } from "./deadline.ts";
import type { ReceiptSubject, Receipts } from "./receipts.ts";
import type { Recorder } from "./recorder.ts";
import type { Slots } from "./slots.ts";

/** An authorised request of any form, as SQL. */
export interface Query<Document extends { readonly rows: unknown } = { readonly rows: unknown }> {
  readonly mode: ReceiptSubject["mode"];
  readonly plan: Plan;
  readonly parameters: Parameters;
  readonly profile: Profile;
  readonly limit: number;
  /** Builds the reply. It runs before the release, so whatever it throws releases nothing. */
  present(result: JobResult, queryId: string): Document;
  /** Rewords a failure for a caller who did not write the SQL, and may not learn its names. */
  reword?(error: WeirError): WeirError;
}

/** One call on its way through. */
export interface Call {
  readonly attempt: Attempt;
  readonly authority: Authority;
  /** Aborted when the caller leaves. */
  readonly signal: AbortSignal;
}

/** Admits, runs and releases a query. No row gets past it without both receipts. */
export type Execute = <Document extends { readonly rows: unknown }>(
  query: Query<Document>,
  call: Call,
) => Promise<Document>;

export interface ExecutorParts {
  readonly limits: Limits;
  readonly slots: Slots;
  readonly receipts: Receipts;
  readonly recorder: Recorder;
  readonly stateTables: StateTables;
  readonly clock: Clock;
}

const FAILURE_RECEIPT_MS = 2000;
const RETRY_AS_REPORT = 'Or retry with profile "report".';
const AUTHORITY_CHANGED = "The account, credential or grant changed during the call.";
const NOT_RECORDED = "The receipt could not be stored, so no rows are released. Try again.";

export function createExecutor(parts: ExecutorParts): Execute {
  const { limits, slots, receipts, recorder, stateTables, clock } = parts;

  async function admit(subject: ReceiptSubject, attempt: Attempt, deadline: Deadline) {
    attempt.enter("admission");
    deadline.check();
    await recorder.admit(attempt, subject.queryId, async (alongside, options) => {
      const { signal } = deadline;
      if (await receipts.admit(subject, alongside, { ...options, signal })) return;
      throw new WeirError("access_denied", { hint: AUTHORITY_CHANGED });
    });
    attempt.queryId = subject.queryId;
    attempt.admittedAt = clock.now();
  }

  async function compute(query: Query, attempt: Attempt, deadline: Deadline): Promise<JobResult> {
    deadline.check();
    const slot = slots.acquire();
    attempt.capacityOutcome = slot ? "admitted" : "rejected";
    if (!slot) {
      const hint = "The server is busy with another query. Send one at a time, and try again.";
      throw new WeirError("capacity_unavailable", { hint });
    }
    try {
      attempt.capacityAdmittedAt = clock.now();
      attempt.resultBudgetBytes = limits.result_bytes;
      attempt.enter("source_read");
      const { plan, parameters, profile, limit } = query;
      const now = Number(attempt.capacityAdmittedAt / NS_PER_MS);
      const job = { plan, parameters, profile, limit, now, timeoutMs: deadline.remainingMs };
      attempt.sources = sourcesOf(plan, []);
      return await slot.engine.run(job, {
        signal: deadline.signal,
        stateTables,
        onProgress({ phase, sources, usage }) {
          if (phase !== attempt.phase) attempt.enter(phase);
          attempt.sources = sourcesOf(plan, sources);
          attempt.engineUsage = usage;
        },
      });
    } finally {
      slot.release();
    }
  }

  async function release(subject: ReceiptSubject, size: ResultSize, deadline: Deadline) {
    deadline.check();
    const released = await receipts
      .release(subject, size, { signal: deadline.signal })
      .catch(() => {
        throw new WeirError("release_unavailable", { hint: NOT_RECORDED });
      });
    if (!released) throw new WeirError("authority_unavailable", { hint: AUTHORITY_CHANGED });
  }

  /** Records the failure under its own deadline, and returns the error that the caller gets. */
  async function recordFailure(subject: ReceiptSubject, attempt: Attempt, error: WeirError) {
    attempt.fail(error);
    if (attempt.queryId === undefined) return error;
    attempt.enter("failure_receipt");
    const outcome = FAILURE_OUTCOMES.find((known) => known === error.reason);
    try {
      const signal = AbortSignal.timeout(FAILURE_RECEIPT_MS);
      await receipts.fail(subject, outcome ?? "source_unavailable", { signal });
      return error;
    } catch {
      return new WeirError("state_unavailable", { hint: NOT_RECORDED });
    }
  }

  return async (query, { attempt, authority, signal }) => {
    const subject = { queryId: randomId(), attemptId: attempt.id, mode: query.mode, authority };
    const { runtime_seconds } = limits[query.profile];
    const advice = query.mode === "sql" && query.profile !== "report" ? ` ${RETRY_AS_REPORT}` : "";
    const hint = `The query ran past its ${runtime_seconds} s. Narrow or simplify it.${advice}`;
    const deadline = new Deadline(attempt, runtime_seconds * 1000, signal, hint);
    attempt.deadlineAt = clock.now() + BigInt(Math.ceil(deadline.remainingMs)) * NS_PER_MS;
    try {
      await admit(subject, attempt, deadline);
      const result = await compute(query, attempt, deadline);
      const document = query.present(result, subject.queryId);
      const { rows, rowsBytes, truncated } = result;
      const bytes = document.rows === rows ? rowsBytes : byteLength(JSON.stringify(document.rows));
      attempt.result = { rows: rows.length, bytes, truncated };
      attempt.enter("release");
      await release(subject, attempt.result, deadline);
      return document;
    } catch (caught) {
      let error = asWeirError(deadline.signal.reason ?? caught, "execution_unavailable");
      if (error.detail === "source_read/source_rows" && advice) {
        error = new WeirError(error.reason, { detail: error.detail, hint: error.hint + advice });
      }
      throw await recordFailure(subject, attempt, query.reword?.(error) ?? error);
    } finally {
      deadline.clear();
    }
  };
}

/** Every table that the query selects, unmeasured unless the engine has reported on it. */
function sourcesOf({ tables }: Plan, reported: readonly SourceUsage[]): SourceUsage[] {
  return tables.map(
    ({ table }) =>
      reported.find((source) => source.table === table) ?? {
        table,
        origin: "read",
        rows: null,
        bytes: null,
      },
  );
}
