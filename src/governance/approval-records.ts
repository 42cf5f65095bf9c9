import { type Authority, accountNameOf } from "../access/authority.ts";
import { CREDENTIAL_CURRENT } from "../access/still-authorised.ts";
import { type Clock, toRfc3339 } from "../clock.ts";
import type { PolicyStage } from "../config/governance.ts";
import { insertRows, placeholders } from "../state/insert-rows.ts";
import { measured } from "../state/measured.ts";
import type { StateRow, StateStore, StateValue, WriteOptions } from "../state/state-store.ts";
import type { GovernedCall } from "./governance.ts";

const APPROVAL_STATES = ["pending", "approved", "denied", "expired", "cancelled"] as const;
export type ApprovalState = (typeof APPROVAL_STATES)[number];

/** An approval as it is stored, listed and sent to the webhook: metadata only. */
export type Approval = ReturnType<typeof approvalOf>;

/** Why a call is held. */
export interface Hold {
  readonly stage: PolicyStage;
  /** The names of the policies that ask for approval. */
  readonly policies: readonly string[];
}

export type DecisionResult =
  | { readonly kind: "ok"; readonly approval: Approval }
  | { readonly kind: "not_found" | "already_decided" | "denied" };

const LISTED_PENDING = 1000n;
const LISTED_ENDED = 100n;

/** The lock keeps the approver from being disabled or signed out until the decision commits. */
const APPROVER_CURRENT = `
  SELECT a.id FROM weir.accounts a, weir.credentials c
  WHERE a.id = ? AND a.role = 'admin' AND c.id = ? AND ${CREDENTIAL_CURRENT}
  FOR SHARE`;

/**
 * The approvals of all instances. A record that is pending past its time counts as expired, so
 * those of an instance that died need nobody to end them.
 */
export function approvalRecords(parts: { state: StateStore; tenant: string; clock: Clock }) {
  const { state, tenant, clock } = parts;

  async function select(clauses: string, args: readonly StateValue[], options?: WriteOptions) {
    const sql = `SELECT * FROM weir.approvals WHERE tenant_id = ? AND ${clauses}`;
    const rows = await state.read({ sql, args: [tenant, ...args] }, options);
    return rows.map((row) => approvalOf(row, clock.now()));
  }

  const lookUp = (id: string) => ({
    sql: "SELECT * FROM weir.approvals WHERE tenant_id = ? AND id = ?",
    args: [tenant, id],
  });

  return {
    async open(id: string, call: GovernedCall, hold: Hold, expiresAt: bigint, signal: AbortSignal) {
      const { attempt, authority } = call;
      const row = {
        id,
        tenant_id: tenant,
        state: "pending",
        stage: hold.stage,
        policies: JSON.stringify(hold.policies),
        attempt_id: attempt.id,
        query_id: attempt.queryId ?? null,
        subject_id: authority.principal.subjectId,
        principal_kind: authority.principal.kind,
        requester: accountNameOf(authority.principal),
        tool: call.tool,
        mode: attempt.mode,
        profile: attempt.profile ?? null,
        request_bytes: measured(attempt.requestBytes),
        sql_bytes: measured(attempt.sqlBytes),
        parameter_count: measured(attempt.parameterCount),
        table_count: measured(call.tables.length),
        result_rows: measured(attempt.result?.rows),
        created_at: clock.now(),
        expires_at: expiresAt,
      };
      await state.write(insertRows("weir.approvals", [row]), { signal });
      return approvalOf(row, row.created_at);
    },

    /** Compare-and-set: of all who try to end an approval, one succeeds, and only in its time. */
    decide(id: string, verdict: "approved" | "denied", by: Authority, justificationBytes?: number) {
      return state.transaction<DecisionResult>(async (session) => {
        const now = clock.now();
        const { subjectId } = by.principal;
        const approver = await session.run({
          sql: APPROVER_CURRENT,
          args: [subjectId, by.credential.id, now],
        });
        if (approver.rows.length === 0) return { kind: "denied" };
        const { changes } = await session.run({
          sql: `UPDATE weir.approvals
                SET state = ?, decided_at = ?, decided_by = ?, justification_bytes = ?
                WHERE tenant_id = ? AND id = ? AND state = 'pending' AND expires_at > ?`,
          args: [verdict, now, subjectId, measured(justificationBytes), tenant, id, now],
        });
        const [row] = (await session.run(lookUp(id))).rows;
        if (!row) return { kind: "not_found" };
        if (changes === 0) return { kind: "already_decided" };
        return { kind: "ok", approval: approvalOf(row, now) };
      });
    },

    /** Ends an approval that nobody waits for any more. Resolves to how it ended first. */
    async abandon(id: string, ending: "expired" | "cancelled", options: WriteOptions) {
      const update = {
        sql: "UPDATE weir.approvals SET state = ? WHERE tenant_id = ? AND id = ? AND state = 'pending'",
        args: [ending, tenant, id],
      };
      const [, reading] = await state.write([update, lookUp(id)], options);
      const row = reading?.rows[0];
      return row ? approvalOf(row, clock.now()).state : ending;
    },

    /** Those of `ids` that an administrator has decided. */
    decidedAmong: (ids: readonly string[], options: WriteOptions) =>
      select(
        `state IN ('approved', 'denied') AND id IN (${placeholders(ids.length)})`,
        ids,
        options,
      ),

    /** The pending ones, oldest first, and then the latest others. Optionally one requester's. */
    async list(subjectId?: string): Promise<Approval[]> {
      const whose = subjectId === undefined ? "" : "subject_id = ? AND";
      const args = [...(subjectId === undefined ? [] : [subjectId]), clock.now()];
      const isPending = "state = 'pending' AND expires_at > ?";
      const pending = await select(`${whose} ${isPending} ORDER BY created_at LIMIT ?`, [
        ...args,
        LISTED_PENDING,
      ]);
      const ended = await select(`${whose} NOT (${isPending}) ORDER BY created_at DESC LIMIT ?`, [
        ...args,
        LISTED_ENDED,
      ]);
      // One that ended between the two reads is in both.
      const endedIds = new Set(ended.map(({ id }) => id));
      return [...pending.filter(({ id }) => !endedIds.has(id)), ...ended];
    },
  };
}
export type ApprovalRecords = ReturnType<typeof approvalRecords>;

function approvalOf(row: StateRow, now: bigint) {
  const text = (value: StateValue | undefined) => (typeof value === "string" ? value : null);
  const count = (value: StateValue | undefined) =>
    typeof value === "bigint" ? Number(value) : null;
  const time = (value: StateValue | undefined) =>
    typeof value === "bigint" ? toRfc3339(value) : null;
  const stored = APPROVAL_STATES.find((known) => known === row.state) ?? "expired";
  const isOverdue = stored === "pending" && BigInt(row.expires_at ?? 0) <= now;
  const policies: readonly string[] = JSON.parse(String(row.policies));
  return {
    id: String(row.id),
    state: isOverdue ? "expired" : stored,
    stage: text(row.stage),
    policies,
    attempt_id: text(row.attempt_id),
    query_id: text(row.query_id),
    subject_id: text(row.subject_id),
    principal_kind: text(row.principal_kind),
    requester: text(row.requester),
    tool: text(row.tool),
    mode: text(row.mode),
    profile: text(row.profile),
    request_bytes: count(row.request_bytes),
    sql_bytes: count(row.sql_bytes),
    parameter_count: count(row.parameter_count),
    table_count: count(row.table_count),
    result_rows: count(row.result_rows),
    created_at: time(row.created_at),
    expires_at: time(row.expires_at),
    decided_at: time(row.decided_at),
    decided_by: text(row.decided_by),
    justification_bytes: count(row.justification_bytes),
  };
}
