export const ROLES = ["admin", "builder", "viewer", "service"] as const;
export type Role = (typeof ROLES)[number];

export const CAPABILITIES = ["discover", "query", "admin_sql"] as const;
export type Capability = (typeof CAPABILITIES)[number];

export const TOOL_NAMES = [
  "data__catalog",
  "data__query",
  "data__explain_query",
  "data__coaching_context",
  "data__approvals",
] as const;
export type ToolName = (typeof TOOL_NAMES)[number];

export const FILTER_OPERATORS = [
  "eq",
  "ne",
  "in",
  "not_in",
  "lt",
  "lte",
  "gt",
  "gte",
  "contains",
  "starts_with",
  "is_null",
  "not_null",
] as const;
export type FilterOperator = (typeof FILTER_OPERATORS)[number];

/** A test of a dataset's field, in a request or in a row policy. */
export interface FieldFilter {
  readonly field: string;
  readonly op: FilterOperator;
  readonly values?: readonly string[];
}

export interface DatasetScope {
  readonly dataset: string;
  readonly fields: readonly string[];
  readonly row_policy: readonly FieldFilter[];
}

export interface Scope {
  readonly capabilities: readonly Capability[];
  readonly datasets: readonly DatasetScope[];
  /** Whether fields marked `content: true` may be read. */
  readonly content: boolean;
}

export interface Principal {
  readonly tenantId: string;
  /** The account's immutable id. */
  readonly subjectId: string;
  readonly kind: Role;
  /** A service account's name, else empty. */
  readonly applicationId: string;
  /** Empty for a service account. */
  readonly email: string;
}

/** The account's name: a person's email, or a service account's plain name. */
export function accountNameOf({ email, applicationId }: Principal): string {
  return email || applicationId;
}

export interface Grant {
  readonly revision: bigint;
  readonly scope: Scope;
  /** Unix nanoseconds. */
  readonly expiresAt: bigint;
  readonly revoked: boolean;
}

export interface VerifiedCredential {
  readonly kind: "login" | "token";
  readonly id: string;
  /** Exact qualified tool names. Empty allows every tool, as a login does. */
  readonly tools: readonly string[];
}

/** Who is calling and what they hold, as read from the state store for this request. */
export interface Authority {
  readonly principal: Principal;
  readonly credential: VerifiedCredential;
  /** It may be expired or revoked. */
  readonly grant: Grant | undefined;
  readonly policyEpoch: bigint;
}
