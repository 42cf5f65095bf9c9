import type { Attempt } from "../execution/attempt.ts";
import { measured } from "../state/measured.ts";
import type { StateValue } from "../state/state-store.ts";
import type { Finding } from "./policies.ts";

export type AuditRow = ReturnType<typeof auditRow>;

/** The finding that settles a call: any denial or error, whatever the order, and else a hold. */
export function decisiveOf(findings: readonly Finding[]): Finding | undefined {
  return (
    findings.find(({ decision }) => decision === "deny" || decision === "error") ??
    findings.findLast(({ decision }) => decision === "approve")
  );
}

/**
 * One `request` row for a finished attempt, and a `policy` row for each audit policy that matched.
 * They are made from the attempt and the config alone, so nothing that a caller sent can reach them.
 */
export function auditRows(tenant: string, attempt: Attempt, findings: readonly Finding[]) {
  const rows = [auditRow(tenant, attempt, "request", decisiveOf(findings))];
  for (const finding of findings) {
    if (finding.decision === "audit") rows.push(auditRow(tenant, attempt, "policy", finding));
  }
  return rows;
}

function auditRow(
  tenant: string,
  attempt: Attempt,
  role: "request" | "policy",
  finding: Finding | undefined,
) {
  const { authority } = attempt;
  const decision =
    finding?.decision ?? (attempt.phases.has("governance") ? "allow" : "not_evaluated");
  return {
    tenant_id: tenant,
    occurred_at: attempt.receivedAt,
    route: attempt.route,
    tool: attempt.tool ?? null,
    mode: attempt.mode,
    subject_id: authority?.principal.subjectId ?? null,
    principal_kind: authority?.principal.kind ?? null,
    credential_id: authority?.credential.id ?? null,
    policy_epoch: authority?.policyEpoch ?? null,
    decision,
    policy: finding?.policy ?? null,
    policy_stage: finding?.stage ?? null,
    approval_id: attempt.approvalId ?? null,
    outcome: attempt.failure?.reason ?? "ok",
    response_state: attempt.responseState ?? null,
    request_bytes: measured(attempt.requestBytes),
    sql_bytes: measured(attempt.sqlBytes),
    parameter_count: measured(attempt.parameterCount),
    result_rows: measured(attempt.result?.rows),
    duration_ns: attempt.durationNs ?? null,
    data_attempt_id: attempt.id,
    data_query_id: attempt.queryId ?? null,
    data_gateway_request_id: attempt.requestId,
    data_audit_event_id: attempt.auditEventId,
    data_audit_role: role,
  } satisfies Record<string, StateValue>;
}
