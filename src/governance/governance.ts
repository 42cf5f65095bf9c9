import type { Authority, ToolName } from "../access/authority.ts";
import type { Attempt } from "../execution/attempt.ts";
import type { Call } from "../execution/executor.ts";

/** A call as policies see it: the real request, and the tables that it names. */
export interface GovernedCall extends Call {
  readonly tool: ToolName;
  readonly arguments: Readonly<Record<string, unknown>>;
  readonly tables: readonly string[];
}

/** The operator's controls over calls that are otherwise authorised. */
export interface Governance {
  /** Counts a call against its principal's rate limit. Throws `rate_limited`. */
  throttle(authority: Authority): void;
  /**
   * Applies request policies, and waits for approval if one asks for it. Resolves to whether it
   * waited. Rejects with `policy_denied`, `approval_denied`, `approval_expired` or `cancelled`.
   */
  review(call: GovernedCall): Promise<boolean>;
  /**
   * Applies response policies and redaction, and resolves to the same object if nothing was
   * redacted. If a policy holds the result for approval, `reauthorize` must pass after the wait.
   * Rejects with `response_blocked` or `deadline_exceeded`, or as a wait for approval does.
   */
  control(call: GovernedCall, document: object, reauthorize: () => Promise<void>): Promise<object>;
  /** Queues the audit rows of a finished attempt. Never throws or blocks. */
  audit(attempt: Attempt): void;
}
