import type { CatalogTable } from "../catalog/catalog.ts";
import type { Limits, Profile } from "../config/limits.ts";
import type { Plan } from "../planner/plan.ts";
import type { Parameters, TypedValue } from "../values/typed-value.ts";

/** What an engine knows for its whole life. */
export interface EngineSettings {
  readonly tables: readonly CatalogTable[];
  readonly limits: Limits;
}

/** One admitted query. Plain data, like everything else that crosses to the engine. */
export interface Job {
  readonly plan: Plan;
  readonly parameters: Parameters;
  readonly profile: Profile;
  /** The most result rows to return. */
  readonly limit: number;
  /** The query's one reading of the clock, in Unix milliseconds. */
  readonly now: number;
  /** What is left of the deadline. */
  readonly timeoutMs: number;
  /** Set on the second try of a job that ran out of room, which runs in a fresh engine. */
  readonly isRetry?: boolean | undefined;
}

/** What one table contributed to a query's snapshot. */
export interface SourceUsage {
  readonly table: string;
  /** Whether the rows came from the store, or from a snapshot proved to be still fresh. */
  readonly origin: "read" | "retained";
  /** Null if the table was selected but nothing of it was measured. */
  readonly rows: number | null;
  readonly bytes: number | null;
  /** Set if the copy broke a limit. `rows` and `bytes` are then the least that it had reached. */
  readonly partial?: true;
}

/** What the engine's process spent on one query. Null where the runtime does not tell. */
export interface EngineUsage {
  readonly cpuNs: number | null;
  /** The largest resident size seen during the query, for the whole process. */
  readonly peakResidentBytes: number | null;
  /** `exact` if the kernel's high-water mark covers just this query; else it was sampled. */
  readonly peakQuality: "exact" | "lower_bound";
}

export interface JobResult {
  readonly columns: readonly string[];
  readonly rows: readonly (readonly TypedValue[])[];
  /** The size of `rows` as JSON. */
  readonly rowsBytes: number;
  readonly truncated: boolean;
  readonly sources: readonly SourceUsage[];
}

/** What the engine has measured so far. It is reported apart from the result, to survive a failure. */
export interface JobProgress {
  readonly phase: "source_read" | "compute";
  readonly sources: readonly SourceUsage[];
  readonly usage?: EngineUsage | undefined;
}
