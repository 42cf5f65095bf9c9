import type { TextRow } from "./session.ts";

/** How far a standby has replayed its primary's log. NULL on a primary. */
export const REPLAY_QUERY =
  "SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() END";

/**
 * The snapshot names the transactions that have ended, and so moves with every commit. A standby's
 * does not always, hence the replay position. A restored or failed-over server may use the same
 * transaction numbers again, but has another start time.
 */
export const STAMP_QUERY = `${REPLAY_QUERY},
  pg_current_snapshot(), extract(epoch FROM pg_postmaster_start_time())`;

export interface Stamp {
  /** Equal twice only if no transaction ended in between. */
  readonly token: string;
  /** Equal twice only if a transaction number means the same both times. */
  readonly history: string;
  readonly replayed: string | null;
}

/** Reads the row of {@link STAMP_QUERY}. `losses` counts broken connections. */
export function stampOf([replayed = null, snapshot, started]: TextRow, losses: number): Stamp {
  const history = `${started}/${losses}`;
  return { token: `${history}/${snapshot}/${replayed}`, history, replayed };
}
