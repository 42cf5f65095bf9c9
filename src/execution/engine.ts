import type { EngineSettings, Job, JobProgress, JobResult } from "../snapshot/job.ts";
import type { RowFilter } from "../snapshot/row-filter.ts";
import type { SqlValue } from "../values/typed-value.ts";

export interface StateRowsRequest {
  /** A published table of the state store. */
  readonly table: string;
  readonly columns: readonly string[];
  /**
   * To be applied exactly. It holds no `like`, compares INTEGER columns only with integers, and
   * tests TEXT columns only for equality with text that has no NUL.
   */
  readonly filter: RowFilter;
  /** Stop after this many rows. */
  readonly maxRows: number;
}

/** One consistent view of the evidence and audit tables, fenced to the deployment's tenant. */
export interface StateTablesRead {
  /** Rows in batches of bounded size. With no columns, each row is empty. */
  rows(request: StateRowsRequest): AsyncIterable<readonly (readonly SqlValue[])[]>;
  end(): Promise<void>;
}

/** Brings the named tables up to date, then opens a view of them. */
export type StateTables = (
  tables: readonly string[],
  signal: AbortSignal,
) => Promise<StateTablesRead>;

export interface RunOptions {
  /** Aborting it really stops the work. `run` rejects with its reason once the engine is free. */
  readonly signal: AbortSignal;
  readonly onProgress: (progress: JobProgress) => void;
  /** The engine never opens the state store: it is sent these rows. */
  readonly stateTables: StateTables;
}

/** Port: runs one job at a time on sanitized snapshots, apart from the server. */
export interface Engine {
  /** Rejects with a `WeirError`. The engine stays usable whatever happens to a job. */
  run(job: Job, options: RunOptions): Promise<JobResult>;
  close(): Promise<void>;
}

/** Starts the engine of one slot. */
export type StartEngine = (settings: EngineSettings) => Engine;
