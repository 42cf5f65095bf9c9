import type { Dialect } from "../state-store.ts";
import { identityColumn } from "./dialect.ts";

/** Approvals and audit rows. No column of either can hold a caller's or an approver's text. */
export function governanceSchema(dialect: Dialect): string[] {
  return [
    `CREATE TABLE weir.approvals (
      id TEXT PRIMARY KEY,
      tenant_id TEXT NOT NULL,
      state TEXT NOT NULL,
      stage TEXT NOT NULL,
      policies TEXT NOT NULL,
      attempt_id TEXT NOT NULL,
      query_id TEXT,
      subject_id TEXT NOT NULL,
      principal_kind TEXT NOT NULL,
      requester TEXT NOT NULL,
      tool TEXT NOT NULL,
      mode TEXT NOT NULL,
      profile TEXT,
      request_bytes BIGINT,
      sql_bytes BIGINT,
      parameter_count BIGINT,
      table_count BIGINT NOT NULL,
      result_rows BIGINT,
      created_at BIGINT NOT NULL,
      expires_at BIGINT NOT NULL,
      decided_at BIGINT,
      decided_by TEXT,
      justification_bytes BIGINT
    )`,
    "CREATE INDEX approvals_by_time ON weir.approvals (tenant_id, created_at)",
    "CREATE INDEX approvals_by_state ON weir.approvals (tenant_id, state, expires_at)",
    `CREATE TABLE weir.audit_events (
      id ${identityColumn(dialect)},
      tenant_id TEXT NOT NULL,
      occurred_at BIGINT NOT NULL,
      route TEXT NOT NULL,
      tool TEXT,
      mode TEXT NOT NULL,
      subject_id TEXT,
      principal_kind TEXT,
      credential_id TEXT,
      policy_epoch BIGINT,
      decision TEXT NOT NULL,
      policy TEXT,
      policy_stage TEXT,
      approval_id TEXT,
      outcome TEXT,
      response_state TEXT,
      request_bytes BIGINT,
      sql_bytes BIGINT,
      parameter_count BIGINT,
      result_rows BIGINT,
      duration_ns BIGINT,
      data_attempt_id TEXT NOT NULL,
      data_query_id TEXT,
      data_gateway_request_id TEXT NOT NULL,
      data_audit_event_id TEXT NOT NULL,
      data_audit_role TEXT NOT NULL
    )`,
    "CREATE INDEX audit_events_by_time ON weir.audit_events (tenant_id, occurred_at)",
  ];
}
