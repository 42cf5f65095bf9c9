import { NS_PER_DAY, NS_PER_HOUR, NS_PER_MS, NS_PER_SECOND } from "../clock.ts";
import { CATEGORY_OF_REASON, type Category } from "../errors.ts";

/** A blocked response is not among them: its computation completed. */
export type Outcome =
  "in_progress" | "completed" | "unresolved" | Exclude<Category, "response_blocked">;

export const OUTCOMES: readonly Outcome[] = [
  "in_progress",
  "completed",
  "unresolved",
  ...new Set(Object.values(CATEGORY_OF_REASON).filter((name) => name !== "response_blocked")),
];

/** The `reason` of an unresolved attempt. */
export const OUTCOME_UNKNOWN = "process_outcome_unknown";

export const QUALITIES = ["exact", "lower_bound", "unavailable"] as const;

/** The columns of an attempt that each have a diagnostic distribution. */
export const DIMENSIONS = [
  "reason",
  "failure_stage",
  "failure_reason",
  "response_state",
  "delivery_state",
  "template",
] as const;

export interface Resource {
  readonly measurement: string;
  readonly unit: "rows" | "bytes" | "nanoseconds" | "pages";
  readonly bytesBasis?: string;
  /** If set, the attempt has a column named for the measurement. If not, it is always missing. */
  readonly stored?: true;
  /** The attempt's column that grades a measured value. Without one, the value is exact. */
  readonly qualityColumn?: string;
}

/** What is reported of each admitted query. libSQL does not expose `sqlite3_db_status`. */
export const RESOURCES: readonly Resource[] = [
  { measurement: "result_rows", unit: "rows", stored: true },
  { measurement: "result_json_bytes", unit: "bytes", bytesBasis: "typed_row_json", stored: true },
  { measurement: "result_budget_bytes", unit: "bytes", bytesBasis: "runtime_budget", stored: true },
  {
    measurement: "engine_cpu_ns",
    unit: "nanoseconds",
    stored: true,
    qualityColumn: "engine_cpu_quality",
  },
  {
    measurement: "engine_peak_resident_bytes",
    unit: "bytes",
    bytesBasis: "process_resident",
    stored: true,
    qualityColumn: "engine_peak_quality",
  },
  { measurement: "temp_file_observed_peak_bytes", unit: "bytes", bytesBasis: "filesystem_sample" },
  ...["hits", "misses", "writes", "spills"].map(
    (counter): Resource => ({ measurement: `sqlite_compute_cache_${counter}`, unit: "pages" }),
  ),
  ...["temp_spill", "cache_observed_peak", "schema_observed_peak", "statement_observed_peak"].map(
    (component): Resource => ({
      measurement: `sqlite_compute_${component}_bytes`,
      unit: "bytes",
      bytesBasis: "sqlite_dbstatus",
    }),
  ),
];

/** Cumulative: each counts the attempts that took at most its bound. */
export const LATENCY_BUCKETS = [1, 5, 10, 25, 50, 100, 250, 500, 1e3, 5e3, 1e4, 3e4, 6e4].map(
  (ms) => {
    const label = ms < 1000 ? `${ms}ms` : `${ms / 1000}s`;
    return { column: `latency_le_${label}`, label, boundNs: BigInt(ms) * NS_PER_MS };
  },
);

export const RETENTION_DAYS = { detail: 30n, hourly: 400n, daily: 1825n } as const;

/** `retainedFrom` is the coverage column that says which buckets are still kept. */
export const GRANULARITIES = [
  { granularity: "hour", widthNs: NS_PER_HOUR, retainedFrom: "hourly_retained_from" },
  { granularity: "day", widthNs: NS_PER_DAY, retainedFrom: "daily_retained_from" },
] as const;

/** How long past its deadline an attempt may stay open: it covers a failure receipt and a batch. */
export const UNRESOLVED_GRACE_NS = 5n * NS_PER_SECOND;
