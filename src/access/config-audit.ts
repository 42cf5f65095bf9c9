import type { Statement } from "../state/state-store.ts";
import type { AccessParts } from "./access-parts.ts";
import type { Authority } from "./authority.ts";

/** Who makes a change: whoever can open the state store, or a signed-in account. */
export type Actor =
  { readonly kind: "operator" } | { readonly kind: "account"; readonly authority: Authority };

export const OPERATOR: Actor = { kind: "operator" };

/** One row of `config_audit_events`. */
export interface ConfigChange {
  readonly subjectKind: "grant" | "account" | "token" | "catalog" | "policies";
  readonly subjectId: string;
  readonly action: "create" | "update" | "replace" | "renew" | "revoke" | "disable" | "password";
  readonly revision?: bigint;
  /** Names, counts and closed vocabularies. Never a secret, a label or a row policy's values. */
  readonly detail?: object;
}

/** The audit row of a change. Run it in the transaction that makes the change. */
export function auditStatement(
  { tenant, clock }: AccessParts,
  actor: Actor,
  { subjectKind, subjectId, action, revision, detail = {} }: ConfigChange,
): Statement {
  return {
    sql: `INSERT INTO weir.config_audit_events (
            tenant_id, occurred_at, actor_kind, actor_id,
            subject_kind, subject_id, action, revision, detail)
          VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    args: [
      tenant,
      clock.now(),
      actor.kind,
      actor.kind === "account" ? actor.authority.principal.subjectId : null,
      subjectKind,
      subjectId,
      action,
      revision ?? null,
      JSON.stringify(detail),
    ],
  };
}
