import type { Statement, WriteOptions } from "../state/state-store.ts";
import type { Attempt } from "./attempt.ts";

/** Commits the admission receipt together with `alongside`, in one transaction. */
export type AdmissionCommit = (
  alongside: readonly Statement[],
  options: Pick<WriteOptions, "onLockWait">,
) => Promise<void>;

/** Port: turns attempts into evidence. */
export interface Recorder {
  /** Calls `commit` once, with the attempt's own write, and passes on its rejection. */
  admit(attempt: Attempt, queryId: string, commit: AdmissionCommit): Promise<void>;
  /** Notes the attempt as it stands, before a long wait. Never throws or blocks. */
  checkpoint(attempt: Attempt): void;
  /** Takes the finished attempt, exactly once. Never throws or blocks. */
  finish(attempt: Attempt): void;
}
