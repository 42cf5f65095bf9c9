import type { StateRow, StateSession } from "../state/state-store.ts";
import { greatest, least } from "../values/integers.ts";

/** Where the kept evidence starts. Each boundary is null until the first maintenance. */
export interface Coverage extends StateRow {
  readonly hourly_retained_from: bigint | null;
  readonly daily_retained_from: bigint | null;
}

const widened = (column: string, beyond: "<" | ">") => `
  ${column} = CASE WHEN excluded.${column} ${beyond} stored.${column}
    THEN excluded.${column} ELSE stored.${column} END`;

const NOTE_TRAFFIC = `
  INSERT INTO weir.evidence_coverage AS stored (tenant_id, observed_from, last_traffic_at)
  VALUES (?, ?, ?)
  ON CONFLICT (tenant_id) DO UPDATE
  SET ${widened("observed_from", "<")}, ${widened("last_traffic_at", ">")}
  RETURNING hourly_retained_from, daily_retained_from`;

/** Widens the observed period to hold these received times, of which there is at least one. */
export async function noteTraffic(
  session: StateSession,
  tenant: string,
  times: readonly bigint[],
): Promise<Coverage> {
  const args = [tenant, times.reduce(least), times.reduce(greatest)];
  const { rows } = await session.run({ sql: NOTE_TRAFFIC, args });
  return rows[0] as Coverage;
}
