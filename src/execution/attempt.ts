import type { Authority, ToolName } from "../access/authority.ts";
import type { Clock } from "../clock.ts";
import type { Profile } from "../config/limits.ts";
import type { Phase, WeirError } from "../errors.ts";
import { randomId, timeOrderedId } from "../random-id.ts";
import type { EngineUsage, SourceUsage } from "../snapshot/job.ts";

/** `unknown` is a call whose form could not be told. */
export const MODES = [
  "sql",
  "semantic",
  "prepared",
  "catalog",
  "explain",
  "approvals",
  "unknown",
] as const;
export type Mode = (typeof MODES)[number];

/** How a call arrived. `admin` is `/mcp/admin`, which takes administrators only. */
export const ROUTES = ["admin", "mcp", "stdio", "library"] as const;
export type Route = (typeof ROUTES)[number];

export const RESPONSE_STATES = ["allowed", "redacted", "response_blocked", "error"] as const;
export type ResponseState = (typeof RESPONSE_STATES)[number];

/** Neither state proves that the client received anything. */
export const DELIVERY_STATES = ["returned_to_transport", "caller_left"] as const;
export type DeliveryState = (typeof DELIVERY_STATES)[number];

export interface ResultSize {
  readonly rows: number;
  /** The size of the typed rows as JSON. */
  readonly bytes: number;
  readonly truncated: boolean;
}

/**
 * The record of one received call, which each step adds to and which becomes its evidence. It
 * holds no SQL, argument, value or hint. Times are Unix nanoseconds; undefined means unmeasured.
 */
export class Attempt {
  /** It holds `receivedAt`, so that the evidence finds an attempt by its index on that time. */
  readonly id: string;
  /** Names the call in the log. */
  readonly requestId = randomId();
  /** Joins the attempt to its audit rows. */
  readonly auditEventId = randomId();
  readonly route: Route;
  readonly receivedAt: bigint;

  /** Undefined if the caller named no known tool. */
  tool: ToolName | undefined;
  mode: Mode = "unknown";
  /** The name of a configured report. */
  template: string | undefined;
  profile: Profile | undefined;
  /** Set once the caller's identity is verified. */
  authority: Authority | undefined;
  requestBytes: number | undefined;
  sqlBytes: number | undefined;
  parameterCount: number | undefined;
  approvalId: string | undefined;
  /** When it must have ended: the execution deadline, or the end of its wait for approval. */
  deadlineAt: bigint | undefined;
  /** Set once the admission receipt is committed. */
  queryId: string | undefined;
  admittedAt: bigint | undefined;
  capacityOutcome: "admitted" | "rejected" | undefined;
  capacityAdmittedAt: bigint | undefined;
  sources: readonly SourceUsage[] = [];
  engineUsage: EngineUsage | undefined;
  /** The byte budget that the result had to fit. */
  resultBudgetBytes: number | undefined;
  /** Set once the computation has succeeded, whether or not the result is then released. */
  result: ResultSize | undefined;
  failure: (Pick<WeirError, "reason" | "detail" | "label"> & { stage: Phase }) | undefined;
  responseState: ResponseState | undefined;
  deliveryState: DeliveryState | undefined;
  durationNs: bigint | undefined;
  /** Exclusive elapsed time of each phase that has ended. */
  readonly phases = new Map<Phase, bigint>();

  readonly #clock: Clock;
  readonly #startedAt: bigint;
  #phase: Phase = "authorization";
  #phaseStartedAt: bigint;

  constructor(clock: Clock, route: Route) {
    this.#clock = clock;
    this.route = route;
    this.receivedAt = clock.now();
    this.id = timeOrderedId(this.receivedAt);
    this.#startedAt = clock.elapsed();
    this.#phaseStartedAt = this.#startedAt;
  }

  get phase(): Phase {
    return this.#phase;
  }

  /** The time so far that counts against the deadline: all but the wait for approval. */
  get spentNs(): bigint {
    return this.#clock.elapsed() - this.#startedAt - (this.phases.get("approval_wait") ?? 0n);
  }

  /** Ends the current phase and starts the next, so that no time is counted twice. */
  enter(phase: Phase): void {
    const now = this.#clock.elapsed();
    this.phases.set(this.#phase, (this.phases.get(this.#phase) ?? 0n) + now - this.#phaseStartedAt);
    this.#phase = phase;
    this.#phaseStartedAt = now;
  }

  /** Keeps the error's closed fields and the phase that it arose in. */
  fail({ reason, detail, label }: WeirError, stage: Phase = this.#phase): void {
    this.failure = { reason, detail, label, stage };
  }

  finish(deliveryState: DeliveryState): void {
    this.enter(this.#phase);
    this.deliveryState = deliveryState;
    this.durationNs = this.#clock.elapsed() - this.#startedAt;
  }
}
