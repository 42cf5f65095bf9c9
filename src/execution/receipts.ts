import type { Authority } from "../access/authority.ts";
import type { FailureOutcome } from "../errors.ts";
import type { Statement, WriteOptions } from "../state/state-store.ts";
import type { ResultSize } from "./attempt.ts";

/** What every receipt of one query has in common. */
export interface ReceiptSubject {
  readonly queryId: string;
  readonly attemptId: string;
  readonly mode: "sql" | "semantic" | "prepared";
  /** The authority that the query was authorised under. */
  readonly authority: Authority;
}

/**
 * The durable ledger. `admit` and `release` check, in the transaction that commits them, that the
 * account, credential and grant are still current and the scope unchanged. They resolve to false,
 * with no receipt written, if not. All three reject with `state_unavailable`.
 */
export interface Receipts {
  admit(
    subject: ReceiptSubject,
    alongside: readonly Statement[],
    options: WriteOptions,
  ): Promise<boolean>;
  release(subject: ReceiptSubject, result: ResultSize, options: WriteOptions): Promise<boolean>;
  /** Needs no authority. Writes nothing if the query has a release receipt, or has no admission. */
  fail(subject: ReceiptSubject, outcome: FailureOutcome, options: WriteOptions): Promise<void>;
}
