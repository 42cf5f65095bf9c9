import { type Clock, toRfc3339 } from "../clock.ts";
import type { PolicyStage } from "../config/governance.ts";
import type { StateRow, StateStore, StateValue, WriteOptions } from "../state/state-store.ts";
import { measured } from "./audit-rows.ts";
import type { GovernedCall } from "./governance.ts";

export const APPROVAL_STATES = ["pending", "approved", "denied", "expired", "cancelled"] as const;
export type ApprovalState = (typeof APPROVAL_STATES)[number];

/** An approval as it is stored, listed and sent to the webhook: metadata only. */
export type Approval = ReturnType<typeof approvalOf>;

/** Why a call is held. */
export interface Hold {
  readonly stage: PolicyStage;
  /** The names of the policies that ask for approval. */
  readonly policies: readonly string[];
}

export interface Ending {
  readonly state: Exclude<ApprovalState, "pending">;
  /** The account that decided. */
  readonly by?: string;
  readonly justificationBytes?: number | undefined;
}

const LISTED_PENDING = 1000n;
const LISTED_ENDED = 100n;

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
        requester: authority.principal.email || authority.principal.applicationId,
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
      const columns = Object.keys(row);
      const sql = `INSERT INTO weir.approvals (${columns.join(", ")})
                   VALUES (${columns.map(() => "?").join(", ")})`;
      await state.write([{ sql, args: Object.values(row) }], { signal });
      return approvalOf(row, row.created_at);
    },

    /**
     * Compare-and-set: of all who try to end an approval, one succeeds, and nobody decides it after
     * its time. Resolves to the record as it then stands, if there is one.
     */
    async end(id: string, ending: Ending, options?: WriteOptions) {
      const now = clock.now();
      const mustOutlast = ending.by === undefined ? 0n : now;
      const details = [now, ending.by ?? null, measured(ending.justificationBytes)];
      const [update, reading] = await state.write(
        [
          {
            sql: `UPDATE weir.approvals
                  SET state = ?, decided_at = ?, decided_by = ?, justification_bytes = ?
                  WHERE tenant_id = ? AND id = ? AND state = 'pending' AND expires_at > ?`,
            args: [ending.state, ...details, tenant, id, mustOutlast],
          },
          {
            sql: "SELECT * FROM weir.approvals WHERE tenant_id = ? AND id = ?",
            args: [tenant, id],
          },
        ],
        options,
      );
      const row = reading?.rows[0];
      return row && { approval: approvalOf(row, now), changed: update?.changes === 1 };
    },

    /** Those of `ids` that an administrator has decided. */
    decidedAmong: (ids: readonly string[], options: WriteOptions) =>
      select(
        `state IN ('approved', 'denied') AND id IN (${ids.map(() => "?").join(", ")})`,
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
