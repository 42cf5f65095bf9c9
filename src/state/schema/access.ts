import type { Dialect } from "../state-store.ts";
import { clusteredByKey, identityColumn } from "./dialect.ts";

/** Accounts, what they sign in with, what they are granted, and the record of each change. */
export function accessSchema(dialect: Dialect): string[] {
  return [
    `CREATE TABLE weir.tenants (
      tenant_id TEXT PRIMARY KEY,
      policy_epoch BIGINT NOT NULL,
      catalog_revision BIGINT NOT NULL,
      section_digests TEXT NOT NULL
    ) ${clusteredByKey(dialect)}`,

    `CREATE TABLE weir.accounts (
      id TEXT PRIMARY KEY,
      tenant_id TEXT NOT NULL,
      name TEXT NOT NULL,
      name_key TEXT NOT NULL,
      role TEXT NOT NULL,
      password_hash TEXT,
      disabled BIGINT NOT NULL DEFAULT 0,
      created_at BIGINT NOT NULL,
      UNIQUE (tenant_id, name_key)
    ) ${clusteredByKey(dialect)}`,

    // Logins and personal tokens share a table, so that one check covers both.
    `CREATE TABLE weir.credentials (
      id TEXT PRIMARY KEY,
      tenant_id TEXT NOT NULL,
      account_id TEXT NOT NULL,
      kind TEXT NOT NULL,
      token_hash TEXT NOT NULL UNIQUE,
      tools TEXT NOT NULL,
      label TEXT NOT NULL DEFAULT '',
      created_at BIGINT NOT NULL,
      expires_at BIGINT,
      revoked BIGINT NOT NULL DEFAULT 0
    ) ${clusteredByKey(dialect)}`,
    "CREATE INDEX credentials_by_account ON weir.credentials (account_id)",

    // scope_revision is the revision that last changed the scope: a renewal ends no running query.
    `CREATE TABLE weir.grants (
      tenant_id TEXT NOT NULL,
      subject_id TEXT NOT NULL,
      revision BIGINT NOT NULL,
      scope TEXT NOT NULL,
      scope_revision BIGINT NOT NULL DEFAULT 1,
      expires_at BIGINT NOT NULL,
      revoked BIGINT NOT NULL DEFAULT 0,
      PRIMARY KEY (tenant_id, subject_id)
    ) ${clusteredByKey(dialect)}`,

    `CREATE TABLE weir.login_marks (
      tenant_id TEXT NOT NULL,
      mark TEXT NOT NULL,
      clears_at BIGINT NOT NULL,
      PRIMARY KEY (tenant_id, mark)
    ) ${clusteredByKey(dialect)}`,
    "CREATE INDEX login_marks_by_time ON weir.login_marks (tenant_id, clears_at)",

    `CREATE TABLE weir.config_audit_events (
      id ${identityColumn(dialect)},
      tenant_id TEXT NOT NULL,
      occurred_at BIGINT NOT NULL,
      actor_kind TEXT NOT NULL,
      actor_id TEXT,
      subject_kind TEXT NOT NULL,
      subject_id TEXT NOT NULL,
      action TEXT NOT NULL,
      revision BIGINT,
      detail TEXT NOT NULL
    )`,
  ];
}
