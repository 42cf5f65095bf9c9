import { type Clock, NS_PER_MS } from "../clock.ts";
import type { ApprovalsConfig } from "../config/governance.ts";
import { asWeirError, WeirError } from "../errors.ts";
import type { Attempt } from "../execution/attempt.ts";
import { callerLeft } from "../execution/deadline.ts";
import type { Log } from "../log.ts";
import { randomId } from "../random-id.ts";
import { onAbort } from "../waiting.ts";
import type { ApprovalRecords, ApprovalState, Hold } from "./approval-records.ts";
import type { GovernedCall } from "./governance.ts";
import type { Webhook } from "./webhook.ts";

export interface WaitingRoomParts {
  readonly records: ApprovalRecords;
  readonly webhook: Webhook | undefined;
  /** Notes the attempt in the evidence before it waits. */
  readonly checkpoint: (attempt: Attempt) => void;
  readonly clock: Clock;
  readonly log: Log;
}

interface Waiter {
  readonly call: GovernedCall;
  readonly wake: (state: ApprovalState) => void;
}

const DEFAULTS = { timeout_seconds: 300, max_pending: 64, max_pending_per_principal: 16 };
const POLL_MS = 250;
const STORE_TIMEOUT_MS = 5000;
/** Short, since a shutdown waits for it. A record that it fails to end expires by itself. */
const END_TIMEOUT_MS = 1000;

/** The calls that wait for approval on this instance. Their requests exist only here, in memory. */
export class WaitingRoom {
  readonly #parts: WaitingRoomParts;
  readonly #limits: typeof DEFAULTS;
  readonly #waiters = new Map<string, Waiter>();
  #pollTimer: ReturnType<typeof setInterval> | undefined;
  #isPolling = false;
  #isClosed = false;

  constructor(parts: WaitingRoomParts, config: ApprovalsConfig = {}) {
    this.#parts = parts;
    this.#limits = { ...DEFAULTS, ...config };
  }

  /** Resolves once an administrator approves this very call. Rejects on any other ending. */
  async wait(call: GovernedCall, hold: Hold): Promise<void> {
    const { attempt, signal } = call;
    if (signal.aborted) throw callerLeft(attempt);
    if (this.#isClosed) throw stopping();
    this.#requireRoom(call);
    const { phase } = attempt;
    attempt.enter("approval_wait");
    const state = await this.#waitForEnding(call, hold);
    this.#log("approval_ended", attempt, state);
    if (signal.aborted) throw callerLeft(attempt);
    if (state === "cancelled") throw stopping();
    if (state === "denied") {
      throw new WeirError("approval_denied", { hint: "An administrator refused this call." });
    }
    if (state !== "approved") {
      const hint = `Nobody decided within ${this.#limits.timeout_seconds} s. Ask an administrator to watch for it, and send it again.`;
      throw new WeirError("approval_expired", { hint });
    }
    attempt.enter(phase);
  }

  /** The original of a call that is waiting here. */
  callOf(id: string): GovernedCall | undefined {
    return this.#waiters.get(id)?.call;
  }

  /** Passes on a decision that is already stored. */
  wake(id: string, state: ApprovalState): void {
    this.#waiters.get(id)?.wake(state);
  }

  /** Cancels every wait, and refuses new ones. */
  close(): void {
    this.#isClosed = true;
    for (const { wake } of this.#waiters.values()) wake("cancelled");
  }

  #requireRoom({ authority }: GovernedCall): void {
    const { max_pending, max_pending_per_principal } = this.#limits;
    const own = [...this.#waiters.values()].filter(
      ({ call }) => call.authority.principal.subjectId === authority.principal.subjectId,
    );
    if (this.#waiters.size < max_pending && own.length < max_pending_per_principal) return;
    const hint = "Too many calls are waiting for approval. Retry once some have been decided.";
    throw new WeirError("rate_limited", { hint });
  }

  async #waitForEnding(call: GovernedCall, hold: Hold): Promise<ApprovalState> {
    const { webhook, checkpoint, clock } = this.#parts;
    const { attempt, signal } = call;
    const id = randomId();
    const timeoutMs = Math.ceil(this.#limits.timeout_seconds * 1000);
    const expiresAt = clock.now() + BigInt(timeoutMs) * NS_PER_MS;
    // The place is taken before the first await, so that concurrent calls cannot pass the bound.
    const woken = new Promise<ApprovalState>((wake) => this.#waiters.set(id, { call, wake }));
    const timer = setTimeout(() => this.wake(id, "expired"), timeoutMs);
    const stopListening = onAbort(signal, () => this.wake(id, "cancelled"));
    this.#pollTimer ??= setInterval(() => void this.#poll(), POLL_MS);
    try {
      const approval = await this.#open(id, call, hold, expiresAt);
      attempt.approvalId = id;
      attempt.deadlineAt = expiresAt;
      checkpoint(attempt);
      this.#log("approval_requested", attempt, approval.state);
      webhook?.notify(approval);
      const state = await woken;
      return state === "expired" || state === "cancelled" ? await this.#end(id, state) : state;
    } catch (error) {
      // The record may have been committed all the same, and nobody should approve it in vain.
      await this.#end(id, "cancelled");
      throw signal.aborted ? callerLeft(attempt) : asWeirError(error, "state_unavailable");
    } finally {
      clearTimeout(timer);
      stopListening();
      this.#waiters.delete(id);
      if (this.#waiters.size === 0) {
        clearInterval(this.#pollTimer);
        this.#pollTimer = undefined;
      }
    }
  }

  /** Not with `AbortSignal.any`: on Node 20 a timeout that only it refers to may never fire. */
  async #open(id: string, call: GovernedCall, hold: Hold, expiresAt: bigint) {
    const giveUp = new AbortController();
    const timer = setTimeout(() => giveUp.abort(), STORE_TIMEOUT_MS);
    const stopListening = onAbort(call.signal, () => giveUp.abort());
    try {
      return await this.#parts.records.open(id, call, hold, expiresAt, giveUp.signal);
    } finally {
      clearTimeout(timer);
      stopListening();
    }
  }

  /** Resolves to the stored ending: a decision made elsewhere since the last poll still counts. */
  async #end(id: string, state: "expired" | "cancelled"): Promise<ApprovalState> {
    try {
      const signal = AbortSignal.timeout(END_TIMEOUT_MS);
      return await this.#parts.records.abandon(id, state, { signal });
    } catch {
      return state;
    }
  }

  /** One read for all who wait finds the decisions that were made on other instances. */
  async #poll(): Promise<void> {
    if (this.#isPolling) return;
    this.#isPolling = true;
    try {
      const signal = AbortSignal.timeout(STORE_TIMEOUT_MS);
      const decided = await this.#parts.records.decidedAmong([...this.#waiters.keys()], { signal });
      for (const { id, state } of decided) this.wake(id, state);
    } catch {
      // The calls keep waiting. The next poll tries again, and each has its own timeout.
    } finally {
      this.#isPolling = false;
    }
  }

  #log(event: string, attempt: Attempt, state: ApprovalState): void {
    this.#parts.log({
      level: "info",
      event,
      request_id: attempt.requestId,
      attempt_id: attempt.id,
      query_id: attempt.queryId,
      approval_id: attempt.approvalId,
      state,
    });
  }
}

function stopping(): WeirError {
  const hint = "The server is stopping, so this call cannot wait for approval. Send it again.";
  return new WeirError("cancelled", { detail: "approval_wait", hint });
}
