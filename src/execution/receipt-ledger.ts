import { STILL_AUTHORISED, stillAuthorisedArgs } from "../access/still-authorised.ts";
import type { Clock } from "../clock.ts";
import type { Statement, StateStore } from "../state/state-store.ts";
import type { ResultSize } from "./attempt.ts";
import type { ReceiptSubject, Receipts } from "./receipts.ts";

export interface LedgerParts {
  readonly state: StateStore;
  readonly tenant: string;
  readonly clock: Clock;
}

const INSERT = `
  INSERT INTO weir.receipts (
    admitted_at, query_id, stage, kind, recorded_at, outcome, result_rows, result_bytes,
    attempt_id, mode, application_id, policy_epoch,
    tenant_id, subject_id, principal_kind, grant_revision)`;

/** Inserts nothing if the authority has lapsed, so the check and the receipt cannot come apart. */
const ADMIT = `${INSERT}
  SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, g.tenant_id, a.id, a.role, g.revision
  ${STILL_AUTHORISED}`;

/** With the rows locked, a revocation either commits first and is seen, or waits for the release. */
const RELEASE = `${ADMIT} FOR SHARE`;

const FAIL = `${INSERT}
  SELECT admitted_at, query_id, 1, ?, ?, ?, NULL, NULL,
         attempt_id, mode, application_id, policy_epoch,
         tenant_id, subject_id, principal_kind, grant_revision
  FROM weir.receipts
  WHERE tenant_id = ? AND admitted_at = ? AND query_id = ? AND stage = 0
  ON CONFLICT DO NOTHING`;

/** The ledger in the state store. Give each step of one query the same `subject` object. */
export function createReceipts({ state, tenant, clock }: LedgerParts): Receipts {
  // The time of admission is part of the key of a query's later receipt.
  const admissions = new WeakMap<ReceiptSubject, bigint>();

  return {
    async admit(subject, alongside, options) {
      const now = clock.now();
      const [receipt] = await state.write([guarded(subject, now, now), ...alongside], options);
      if (receipt?.changes === 1) admissions.set(subject, now);
      return admissions.has(subject);
    },

    async release(subject, result, options) {
      const admittedAt = admissions.get(subject);
      if (admittedAt === undefined) return false;
      const statement = guarded(subject, admittedAt, clock.now(), result);
      const [receipt] = await state.write([statement], options);
      return receipt?.changes === 1;
    },

    async fail(subject, outcome, options) {
      const admittedAt = admissions.get(subject);
      if (admittedAt === undefined) return;
      const kind = kindOf(subject, "failure");
      const args = [kind, clock.now(), outcome, tenant, admittedAt, subject.queryId];
      await state.write([{ sql: FAIL, args }], options);
    },
  };
}

/** The release receipt of `result`, or without one the admission receipt. */
function guarded(
  subject: ReceiptSubject,
  admittedAt: bigint,
  now: bigint,
  result?: ResultSize,
): Statement {
  const { queryId, attemptId, mode, authority } = subject;
  return {
    sql: result ? RELEASE : ADMIT,
    args: [
      admittedAt,
      queryId,
      result ? 1n : 0n,
      kindOf(subject, result ? "release" : "admission"),
      now,
      result ? releaseOutcome(subject, result) : null,
      result ? BigInt(result.rows) : null,
      result ? BigInt(result.bytes) : null,
      attemptId,
      mode,
      authority.principal.applicationId,
      authority.policyEpoch,
      ...stillAuthorisedArgs(authority, now),
    ],
  };
}

function kindOf({ mode }: ReceiptSubject, step: "admission" | "release" | "failure"): string {
  return `${mode === "sql" ? "admin_sql" : "reporting"}_${step}`;
}

function releaseOutcome({ mode }: ReceiptSubject, { truncated }: ResultSize): string {
  if (mode !== "sql") return "bounded";
  return truncated ? "truncated" : "complete";
}
