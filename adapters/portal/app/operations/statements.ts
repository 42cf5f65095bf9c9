// Times leave SQL as seconds or milliseconds, which a JavaScript number holds exactly.

import { LATENCY_BUCKETS } from "../../../../src/evidence/vocabulary.ts";
import { quoteText } from "../../../../src/values/text.ts";
import { GROUPS, outcomesIn } from "./outcome-groups.ts";

export const RECENT_ATTEMPTS = 20;

const IN_PERIOD = "granularity = :granularity AND bucket_start >= :from_ns";

const GROUP_SUMS = GROUPS.map(({ id }) => {
  const outcomes = outcomesIn(id).map(quoteText).join(", ");
  return `SUM(CASE WHEN outcome IN (${outcomes}) THEN attempts ELSE 0 END) AS ${id}`;
});

const LATENCY_SUMS = LATENCY_BUCKETS.map(({ column }) => `SUM(${column}) AS ${column}`);

/** The server's clock sets the period, since the browser's may be wrong. */
export const COVERAGE = `
SELECT unixepoch() AS now, MIN(observed_from) / 1000000000 AS observed_from
FROM data_query_coverage`;

export const OUTCOMES = `
SELECT bucket_start / 1000000000 AS start,
  ${GROUP_SUMS.join(",\n  ")}
FROM data_query_rollups
WHERE ${IN_PERIOD}
GROUP BY bucket_start`;

export const LATENCY = `
SELECT SUM(measured_count) AS measured, SUM(missing_count) AS missing,
  ${LATENCY_SUMS.join(",\n  ")}
FROM data_query_rollups
WHERE ${IN_PERIOD}
  AND outcome IN ('completed', 'unresolved') AND mode IN ('sql', 'semantic', 'prepared')`;

export const REASONS = `
SELECT dimension_value AS reason, SUM(attempts) AS calls
FROM data_query_diagnostic_rollups
WHERE ${IN_PERIOD} AND dimension = 'failure_reason' AND dimension_value <> ''
GROUP BY reason
HAVING calls > 0
ORDER BY calls DESC, reason`;

export const RECENT = `
SELECT received_at / 1000000 AS received_ms, subject_name, mode, outcome, failure_reason,
  response_state, duration_ns / 1e6 AS duration_ms
FROM data_query_executions
WHERE received_at >= :from_ns AND outcome <> 'in_progress'
ORDER BY received_at DESC
LIMIT ${RECENT_ATTEMPTS}`;
