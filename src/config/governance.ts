import { type } from "arktype";

export const POLICY_STAGES = ["request", "response"] as const;
export type PolicyStage = (typeof POLICY_STAGES)[number];

const POLICY_ACTIONS = ["deny", "approve", "audit"] as const;
export type PolicyAction = (typeof POLICY_ACTIONS)[number];

const PolicyShape = type({
  "+": "reject",
  name: type("1 <= string <= 200").describe("a unique name, shown in audit rows", "self"),
  "stage?": type.enumerated(...POLICY_STAGES).describe("request (the default) or response"),
  when: type("string >= 1").describe("a CEL condition, written as a string", "self"),
  action: type.enumerated(...POLICY_ACTIONS).describe("deny, approve or audit"),
});
export type PolicyConfig = typeof PolicyShape.infer;

/** The `policies` section of `weir.yaml`. */
export const PoliciesShape = PolicyShape.array();

const RedactionShape = type({
  "+": "reject",
  "columns?": type("string >= 1")
    .array()
    .atLeastLength(1)
    .describe("a list of result column names", "self"),
  "pattern?": type("string >= 1").describe("an RE2 regular expression for text cells", "self"),
  "replacement?": type("string <= 200").describe("the text shown instead", "self"),
});
export type RedactionConfig = typeof RedactionShape.infer;

/** The `redactions` section of `weir.yaml`. */
export const RedactionsShape = RedactionShape.array();

/** The `rate_limit` section of `weir.yaml`. */
export const RateLimitShape = type({
  "+": "reject",
  requests: type("1 <= number.integer <= 1000000000").describe(
    "the number of calls that one principal may make in a window",
    "self",
  ),
  per_seconds: type("0 < number <= 31622400").describe("the window's length in seconds", "self"),
});
export type RateLimitConfig = typeof RateLimitShape.infer;

/** The `approvals` section of `weir.yaml`. */
export const ApprovalsShape = type({
  "+": "reject",
  "timeout_seconds?": type("0 < number <= 86400").describe(
    "the seconds that a call waits for a decision",
    "self",
  ),
  "max_pending?": type("1 <= number.integer <= 1000").describe(
    "the number of calls that may wait on one instance",
    "self",
  ),
  "max_pending_per_principal?": type("1 <= number.integer <= 1000").describe(
    "the number of one principal's calls that may wait on one instance",
    "self",
  ),
  "webhook?": type("string >= 1").describe("an HTTP(S) URL to notify of each approval", "self"),
});
export type ApprovalsConfig = typeof ApprovalsShape.infer;

/** The `audit` section of `weir.yaml`. */
export const AuditShape = type({
  "+": "reject",
  "retention_days?": type("1 <= number.integer <= 36500").describe(
    "the days for which audit rows and approval records are kept",
    "self",
  ),
  "buffer_rows?": type("1 <= number.integer <= 1000000").describe(
    "the number of audit rows that may wait to be written",
    "self",
  ),
});
export type AuditConfig = typeof AuditShape.infer;
