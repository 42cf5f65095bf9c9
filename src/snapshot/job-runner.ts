import type { CatalogTable, StoreName } from "../catalog/catalog.ts";
import type { Limits } from "../config/limits.ts";
import { invalidRequest, limitExceeded, WeirError } from "../errors.ts";
import { compileHint } from "../planner/compile-hint.ts";
import { CLOCK_PARAMETER } from "../planner/plan.ts";
import { fromTypedValue } from "../values/typed-value.ts";
import { ColumnProbe, type Probe } from "./column-probe.ts";
import { withComputedColumns } from "./computed-columns.ts";
import { type Connection, isFault } from "./connection.ts";
import { Improver } from "./idle/improver.ts";
import { chooseIndexes } from "./index-choice.ts";
import type { EngineSettings, Job, JobProgress, JobResult } from "./job.ts";
import { indexJoins } from "./join-indexes.ts";
import { type LoadedTable, Loading } from "./loading.ts";
import { evaluator, type NamedValues } from "./operands.ts";
import { ResultReader, tooManyColumns } from "./result-reader.ts";
import { SnapshotStore } from "./snapshot-store.ts";
import type { SourceRead, SourceReader } from "./source-reader.ts";
import { refuseSuspects, tableNeeds } from "./table-needs.ts";

export interface RunnerParts extends EngineSettings {
  /** Has the snapshot database attached, and a SQLite source too. */
  readonly loader: Connection;
  /** Has the snapshot database attached, and nothing else. */
  readonly compute: Connection;
  /** Has an empty database of its own. */
  readonly probe: Connection;
  readonly readers: Readonly<Record<StoreName, SourceReader>>;
  /** Called if idle work leaves the runner unfit for another job. */
  readonly onSpent: () => void;
}

export type JobOutcome = {
  readonly progress: JobProgress;
  /** Whether the engine must be replaced, since SQLite may have rolled back or lost memory. */
  readonly spent: boolean;
} & (
  | { readonly result: JobResult }
  /** `retry`: a fresh engine, with nothing retained, might succeed or give a more exact error. */
  | { readonly error: WeirError; readonly retry: boolean }
);

/** Runs jobs, one at a time: columns, snapshot, compute. Between them it improves what is retained. */
export class JobRunner {
  readonly #parts: RunnerParts;
  readonly #tables: ReadonlyMap<string, CatalogTable>;
  readonly #store: SnapshotStore;
  readonly #probe: ColumnProbe;
  readonly #results: ResultReader;
  readonly #improver: Improver;
  #lastStamp: string | undefined;
  #loading: Loading | undefined;

  constructor(parts: RunnerParts) {
    const { limits, readers, onSpent } = parts;
    this.#parts = parts;
    this.#tables = new Map(parts.tables.map((table) => [table.name, table]));
    this.#store = new SnapshotStore(parts.loader, limits.retained_bytes);
    this.#probe = new ColumnProbe(parts.probe);
    this.#results = new ResultReader(parts.compute, limits);
    this.#improver = new Improver({ store: this.#store, reader: readers.source, limits, onSpent });
  }

  /** Never rejects. Once the outcome is on its way, and unless it is `spent`, call {@link tidy}. */
  async run(
    job: Job,
    signal: AbortSignal,
    onCompute: (progress: JobProgress) => void,
  ): Promise<JobOutcome> {
    const startedAt = performance.now();
    const tables = job.plan.tables.flatMap(({ table }) => this.#tables.get(table) ?? []);
    const hasHeldRows = this.#store.hasHeldRows;
    let phase: JobProgress["phase"] = "source_read";
    const progress = () => ({ phase, sources: this.#loading?.sources ?? [] });
    this.#improver.suspend();
    this.#store.queries++;
    try {
      const probe = this.#asCaller(job, tables, () => this.#probe.probe(job.plan, tables));
      this.#results.checkColumns(probe.resultColumns);
      const values = namedValues(job);
      const loaded = await this.#load(job, probe, tables, values, signal);
      phase = "compute";
      onCompute(progress());
      chooseIndexes(this.#store, loaded);
      indexJoins(this.#store, loaded);
      const read = () => this.#results.read(job.plan, probe, values, job.limit);
      const result = withComputedColumns(this.#parts.compute, loaded, () =>
        this.#asCaller(job, tables, read),
      );
      this.#improver.observe(loaded, performance.now() - startedAt);
      return {
        result: { ...result, sources: progress().sources },
        progress: progress(),
        spent: false,
      };
    } catch (caught) {
      if (caught instanceof WeirError) {
        return { error: caught, retry: false, progress: progress(), spent: false };
      }
      const outOfRoom = isFault(caught, "memory", "full", "too_big");
      const retry = outOfRoom && (phase === "source_read" || hasHeldRows);
      const error = outOfRoom ? outOfMemory(phase, this.#parts.limits) : failureIn(phase, caught);
      return { error, retry, progress: progress(), spent: true };
    }
  }

  /** Frees what the last job no longer needs, and lets idle work go on. */
  tidy(): void {
    this.#loading?.releaseTransient();
    this.#loading = undefined;
    this.#store.makeRoom(0);
    this.#improver.resume();
  }

  async #load(
    job: Job,
    probe: Probe,
    tables: readonly CatalogTable[],
    values: NamedValues,
    signal: AbortSignal,
  ): Promise<LoadedTable[]> {
    const { readers, limits, probe: scratch } = this.#parts;
    const options = { signal, timeoutMs: job.timeoutMs, measureFirst: job.isRetry };
    const reads = new Map<StoreName, SourceRead>();
    try {
      // The state store goes first, so that the source is not held while evidence is refreshed.
      for (const store of ["state", "source"] as const) {
        const own = tables.filter((table) => table.store === store);
        if (own.length > 0) reads.set(store, await readers[store].begin(own, options));
      }
      const needs = tableNeeds(job.plan, probe, tables, reads);
      const evaluate = evaluator(scratch, values);
      refuseSuspects(job.plan, needs, evaluate);
      const stamp = reads.get("source")?.stamp ?? this.#lastStamp;
      const stampMoves = this.#lastStamp !== undefined && stamp !== this.#lastStamp;
      this.#lastStamp = stamp;
      const { profile } = job;
      this.#loading = new Loading(needs, {
        store: this.#store,
        limits,
        profile,
        evaluate,
        stampMoves,
      });
      return await this.#loading.load();
    } finally {
      for (const read of reads.values()) await read.end();
    }
  }

  /** Runs a step whose SQL faults are the caller's own. */
  #asCaller<T>(job: Job, tables: readonly CatalogTable[], step: () => T): T {
    try {
      return step();
    } catch (error) {
      if (isFault(error, "sql") && error.driverText === "too many columns in result set") {
        throw tooManyColumns(this.#parts.limits);
      }
      if (isFault(error, "sql"))
        throw invalidRequest(compileHint(error.driverText, job.plan, tables));
      if (!isFault(error, "too_big")) throw error;
      throw limitExceeded("compute/memory", "The query builds a text or blob that is too large.");
    }
  }
}

function namedValues({ parameters, plan, now }: Job): NamedValues {
  const all = { ...parameters, ...plan.lifted?.parameters };
  const entries = Object.entries(all).map(([name, cell]) => [name, fromTypedValue(cell)]);
  if (plan.clocked !== undefined) {
    entries.push([CLOCK_PARAMETER, new Date(now).toISOString().slice(0, -1).replace("T", " ")]);
  }
  return Object.fromEntries(entries);
}

function outOfMemory(phase: JobProgress["phase"], { memory_bytes }: Limits): WeirError {
  const cap = `${Math.round(memory_bytes / 2 ** 20)} MiB`;
  const hint = `The query needs more than the ${cap} of memory that it may use. Sort, group or join fewer rows.`;
  return limitExceeded(`${phase}/memory`, hint);
}

function failureIn(phase: JobProgress["phase"], caught: unknown): WeirError {
  if (phase === "source_read" && isFault(caught, "sql")) {
    const hint = "A view or generated column fails on the source's own data. Try without it.";
    return new WeirError("source_unavailable", { hint });
  }
  return phase === "source_read" && isFault(caught, "io", "busy", "constraint")
    ? new WeirError("source_unavailable", { hint: "The source could not be read. Try again." })
    : new WeirError("execution_unavailable", { hint: "The query engine failed. Try again." });
}
