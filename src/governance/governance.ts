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
   * Applies response policies and redaction. Returns the same object if nothing was redacted.
   * Throws `response_blocked`.
   */
  control(call: GovernedCall, document: object): object;
  /** Queues the audit rows of a finished attempt. Never throws or blocks. */
  audit(attempt: Attempt): void;
}
