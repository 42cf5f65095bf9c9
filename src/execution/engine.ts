import type { EngineSettings, Job, JobProgress, JobResult } from "../snapshot/job.ts";
import type { StateTables } from "../snapshot/state-rows.ts";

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
