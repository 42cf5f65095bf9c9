import { NS_PER_DAY, NS_PER_HOUR } from "../clock.ts";
import type { StateSession } from "../state/state-store.ts";
import type { Instance } from "./instance.ts";
import { GRANULARITIES, RETENTION_DAYS } from "./vocabulary.ts";

/** About how many rows one pass takes from each table. It outpaces the batch that it rides with. */
const PRUNE_ROWS = 500;

/** The tables that keep a row for as long as an attempt, each with the column that dates it. */
const KEPT_AS_DETAIL = [
  ["weir.attempts", "received_at"],
  ["weir.attempt_sources", "received_at"],
  ["weir.receipts", "admitted_at"],
  ["weir.observed_health", "observed_at"],
  ["weir.observed_occupancy", "observed_at"],
  ["weir.observed_configuration", "observed_at"],
  ["weir.observed_grants", "observed_at"],
] as const;

// Boundaries never move back, so that an instance with a slow clock cannot revive a pruned bucket.
const advanced = (column: string) =>
  `${column} = CASE WHEN ${column} > boundary.new_${column} THEN ${column} ELSE boundary.new_${column} END`;

const ADVANCE_BOUNDARIES = `
  UPDATE weir.evidence_coverage
  SET ${advanced("detail_retained_from")},
    ${advanced("hourly_retained_from")},
    ${advanced("daily_retained_from")},
    last_maintenance_at = ?
  FROM (
    SELECT CAST(? AS BIGINT) AS new_detail_retained_from,
      CAST(? AS BIGINT) AS new_hourly_retained_from,
      CAST(? AS BIGINT) AS new_daily_retained_from
  ) AS boundary
  WHERE tenant_id = ?`;

// What an unresolved attempt counted as must outlive its detail, for a late outcome to replace it.
const FORGET_UNRESOLVED_DETAIL = `
  UPDATE weir.open_attempts
  SET detail_pruned = 1, subject_id = NULL, subject_name = NULL, query_id = NULL,
    gateway_request_id = NULL, audit_event_id = NULL, approval_id = NULL
  WHERE tenant_id = ? AND outcome = 'unresolved' AND detail_pruned = 0 AND received_at < ?`;

const DROP_UNRESOLVED = `
  DELETE FROM weir.open_attempts WHERE tenant_id = ? AND outcome = 'unresolved' AND received_at < ?`;

const DROP_WRITERS = `
  DELETE FROM weir.evidence_writers WHERE tenant_id = ? AND opened_at < ? AND written_at < ?`;

/** Removes some of what is past retention, oldest first. Resolves to whether more may be left. */
export async function prune(session: StateSession, { tenant, clock }: Instance): Promise<boolean> {
  const now = clock.now();
  const daysAgo = (days: bigint, widthNs: bigint) => now - days * NS_PER_DAY - (now % widthNs);
  const detail = daysAgo(RETENTION_DAYS.detail, 1n);
  const hourly = daysAgo(RETENTION_DAYS.hourly, NS_PER_HOUR);
  const daily = daysAgo(RETENTION_DAYS.daily, NS_PER_DAY);
  await session.run({ sql: ADVANCE_BOUNDARIES, args: [now, detail, hourly, daily, tenant] });
  await session.run({ sql: FORGET_UNRESOLVED_DETAIL, args: [tenant, detail] });
  await session.run({ sql: DROP_UNRESOLVED, args: [tenant, daily] });
  await session.run({ sql: DROP_WRITERS, args: [tenant, daily, daily] });

  let more = false;
  /** Rows that share a time go together, so that no bucket is ever left in part. */
  const dropOldest = async (table: string, time: string, before: bigint, only = "") => {
    const rows = `${table} WHERE tenant_id = ? ${only} AND ${time}`;
    const { changes } = await session.run({
      sql: `
        DELETE FROM ${rows} <= (
          SELECT MAX(${time}) FROM (
            SELECT ${time} FROM ${rows} < ? ORDER BY ${time} LIMIT ${PRUNE_ROWS}
          ) AS oldest)`,
      args: [tenant, tenant, before],
    });
    more ||= changes >= PRUNE_ROWS;
  };
  for (const [table, time] of KEPT_AS_DETAIL) await dropOldest(table, time, detail);
  for (const { granularity } of GRANULARITIES) {
    const before = granularity === "hour" ? hourly : daily;
    await dropOldest("weir.rollups", "bucket_start", before, `AND granularity = '${granularity}'`);
  }
  return more;
}
