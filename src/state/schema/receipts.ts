import type { Dialect } from "../state-store.ts";
import { clusteredByKey } from "./dialect.ts";

/**
 * The receipt ledger. A release and a failure both have stage 1, so the key allows a query only
 * one of them. The key leads with the time of admission: each commit then appends to one page of
 * one tree, however large the ledger is, and pruning removes a range.
 */
export function receiptsSchema(dialect: Dialect): string[] {
  return [
    `CREATE TABLE weir.receipts (
      tenant_id TEXT NOT NULL,
      admitted_at BIGINT NOT NULL,
      query_id TEXT NOT NULL,
      stage BIGINT NOT NULL,
      kind TEXT NOT NULL,
      attempt_id TEXT NOT NULL,
      mode TEXT NOT NULL,
      recorded_at BIGINT NOT NULL,
      subject_id TEXT NOT NULL,
      principal_kind TEXT NOT NULL,
      application_id TEXT NOT NULL,
      grant_revision BIGINT NOT NULL,
      policy_epoch BIGINT NOT NULL,
      outcome TEXT,
      result_rows BIGINT,
      result_bytes BIGINT,
      PRIMARY KEY (tenant_id, admitted_at, query_id, stage)
    ) ${clusteredByKey(dialect)}`,
  ];
}
