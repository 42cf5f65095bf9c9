/** The outcomes that a failure receipt may hold. */
export const FAILURE_OUTCOMES = [
  "invalid_request",
  "resource_limit",
  "capacity_unavailable",
  "source_unavailable",
  "authority_unavailable",
  "execution_unavailable",
  "result_encoding_unavailable",
  "release_unavailable",
  "deadline_exceeded",
  "cancelled",
] as const;
export type FailureOutcome = (typeof FAILURE_OUTCOMES)[number];

/** Every reason for which a call can fail, with the category that the caller is shown. */
export const CATEGORY_OF_REASON = {
  invalid_request: "invalid_request",
  resource_limit: "limit_exceeded",
  capacity_unavailable: "unavailable",
  source_unavailable: "unavailable",
  authority_unavailable: "access_denied",
  execution_unavailable: "unavailable",
  result_encoding_unavailable: "unavailable",
  release_unavailable: "unavailable",
  deadline_exceeded: "deadline_exceeded",
  cancelled: "deadline_exceeded",
  access_denied: "access_denied",
  state_unavailable: "unavailable",
  data_disabled: "unavailable",
  policy_denied: "policy_denied",
  approval_denied: "approval_denied",
  approval_expired: "approval_expired",
  rate_limited: "rate_limited",
  response_blocked: "response_blocked",
} as const satisfies Record<FailureOutcome, string> & Record<string, string>;
export type Reason = keyof typeof CATEGORY_OF_REASON;
export type Category = (typeof CATEGORY_OF_REASON)[Reason];

/** The steps of a call, in order. A deadline's label names the one that it interrupted. */
export const PHASES = [
  "authorization",
  "planning",
  "governance",
  "approval_wait",
  "admission",
  "source_read",
  "compute",
  "release",
  "response_controls",
  "failure_receipt",
] as const;
export type Phase = (typeof PHASES)[number];

/** The suffixes of `limit_exceeded`. */
export const LIMIT_DETAILS = [
  "source_read/source_rows",
  "source_read/source_bytes",
  "source_read/source_cell_bytes",
  "source_read/memory",
  "compute/memory",
  "compute/result_columns",
  "compute/result_column_name_bytes",
  "compute/result_cell_bytes",
  "compute/result_row_bytes",
  "compute/result_bytes",
] as const;
export type LimitDetail = (typeof LIMIT_DETAILS)[number];

/** A {@link WeirError} as plain data, for crossing a process boundary. */
export interface Failure {
  readonly reason: Reason;
  readonly detail?: LimitDetail | Phase | undefined;
  readonly hint?: string | undefined;
}

/**
 * Why a call failed. `message` is the label, drawn from a closed vocabulary and safe to store.
 * It never has a `cause`, since driver errors can quote SQL and data.
 */
export class WeirError extends Error implements Failure {
  override readonly name = "WeirError";
  readonly reason: Reason;
  readonly category: Category;
  readonly detail: LimitDetail | Phase | undefined;
  /** How to fix the call. It quotes nothing but positions and published names, and is never stored. */
  readonly hint: string | undefined;

  constructor(reason: Reason, { detail, hint }: Omit<Failure, "reason"> = {}) {
    const category = CATEGORY_OF_REASON[reason];
    super(detail ? `${category}: ${detail}` : category);
    this.reason = reason;
    this.category = category;
    this.detail = detail;
    this.hint = hint;
  }

  /** Such as `limit_exceeded: source_read/source_rows`. */
  get label(): string {
    return this.message;
  }

  toJSON(): Failure {
    return { reason: this.reason, detail: this.detail, hint: this.hint };
  }
}

export function invalidRequest(hint: string): WeirError {
  return new WeirError("invalid_request", { hint });
}

export function limitExceeded(detail: LimitDetail, hint: string): WeirError {
  return new WeirError("resource_limit", { detail, hint });
}

/** Passes a {@link WeirError} through, and replaces anything else so that its text is dropped. */
export function asWeirError(error: unknown, reason: Reason): WeirError {
  return error instanceof WeirError ? error : new WeirError(reason);
}

/** A mistake that the operator can fix. Its message says how, and holds no secret. */
export class SetupError extends Error {
  override readonly name: string = "SetupError";
}

/** The keys and list positions that lead to a part of a document. */
export type Path = readonly (string | number)[];

/** A mistake in a YAML document. Whoever read the file turns `path` into a line number. */
export class ConfigError extends SetupError {
  override readonly name = "ConfigError";
  readonly path: Path;

  constructor(path: Path, message: string) {
    super(message);
    this.path = path;
  }
}
