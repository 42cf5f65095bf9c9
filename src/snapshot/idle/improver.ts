import { LRUCache } from "lru-cache";
import { WeirError } from "../../errors.ts";
import { isFault } from "../connection.ts";
import type { LoadedTable } from "../loading.ts";
import { keepsEveryRow } from "../row-filter.ts";
import { hasColumns, rowidName, type Snapshot } from "../snapshot.ts";
import { buildIndex } from "./build-index.ts";
import { findDimensions } from "./dimensions.ts";
import { adviseIndexes, type IndexAdvice, SMALL_ROWS } from "./index-advice.ts";
import { startsWith, wishesOf } from "./index-wish.ts";
import { Interest } from "./interest.ts";
import { Pacer } from "./pacer.ts";
import { type IdleParts, SPARED_QUERIES, wantedColumns, widen } from "./widen.ts";

/** A query that scans fewer rows than this is quick without help. */
const WORTH_IMPROVING_ROWS = 5000;
/** Row estimates can be far off, and a load stops at the limit anyway. */
const ESTIMATE_SLACK = 2;
const SAFE_HEAP_SHARE = 0.9;
const STAMP_TIMEOUT_MS = 5000;

type Task = () => Promise<void>;

/** Between queries, loads the tables that they scan and builds the indexes that they lacked. */
export class Improver {
  readonly #parts: IdleParts;
  readonly #onSpent: () => void;
  readonly #pacer = new Pacer();
  readonly #pause = () => this.#pacer.pause();
  readonly #interests = new LRUCache<string, Interest>({ max: 32 });
  #working = false;
  #pending = false;
  #caughtUpAt = 0;

  constructor(parts: IdleParts & { readonly onSpent: () => void }) {
    this.#parts = parts;
    this.#onSpent = parts.onSpent;
  }

  /** Learns from a query that succeeded. */
  observe(tables: readonly LoadedTable[], spentMs: number): void {
    const { store } = this.#parts;
    const scanned = tables.reduce((sum, table) => sum + table.scannedRows, 0);
    const worthImproving = store.budgetBytes > 0 && scanned >= WORTH_IMPROVING_ROWS;
    for (const loaded of tables) {
      const { need, snapshot } = loaded;
      const keys = snapshot.indexes.length > 0 ? wishesOf(need).map(({ key }) => key[0]) : [];
      for (const index of snapshot.indexes) {
        const helped = !index.learned?.hidden && keys.includes(index.terms[0]);
        if (helped) index.usedAt = store.queries;
      }
      if (!worthImproving || !need.live.retainable) continue;
      const interest = this.#interests.get(need.name) ?? new Interest(loaded);
      this.#interests.set(need.name, interest);
      interest.note(loaded, spentMs, this.#pacer.inBurst);
      this.#pending = true;
    }
  }

  suspend(): void {
    this.#pacer.suspend();
  }

  resume(): void {
    this.#pacer.resume();
    if (this.#working || !(this.#pending || this.#parts.store.hasTrash)) return;
    this.#working = true;
    this.#work().then(() => {
      this.#working = false;
    }, this.#onSpent);
  }

  async #work(): Promise<void> {
    for (;;) {
      await this.#pause();
      if (this.#parts.store.dropSomeTrash()) continue;
      const task = this.#nextTask(Number.POSITIVE_INFINITY);
      this.#pending = task !== undefined;
      if (!task) return;
      await attempt(task);
    }
  }

  #nextTask(mostRows: number): Task | undefined {
    const interests = [...this.#interests.values()].filter(({ live }) => rowsOf(live) <= mostRows);
    return this.#nextLoad(interests) ?? this.#nextSample(interests) ?? this.#nextIndex(interests);
  }

  /** A large index takes a second or more, so what a new query asks of small tables comes first. */
  async #catchUp(): Promise<void> {
    if (this.#caughtUpAt === this.#parts.store.queries) return;
    this.#caughtUpAt = this.#parts.store.queries;
    for (let task = this.#nextTask(SMALL_ROWS); task; task = this.#nextTask(SMALL_ROWS)) {
      await attempt(task);
      await this.#pause();
    }
  }

  #wholeSnapshot(interest: Interest, columns: Iterable<string>): Snapshot | undefined {
    return this.#parts.store
      .retainedOf(interest.table.name)
      .find((snapshot) => keepsEveryRow(snapshot.filter) && hasColumns(snapshot, columns));
  }

  #nextLoad(interests: readonly Interest[]): Task | undefined {
    const mostRows = this.#parts.limits.report.source_rows * ESTIMATE_SLACK;
    const [interest] = interests
      .filter(({ due, breadth, live }) => due && breadth !== "none" && rowsOf(live) <= mostRows)
      .filter((it) => !this.#wholeSnapshot(it, wantedColumns(it, it.live)))
      .sort((a, b) => rowsOf(a.live) - rowsOf(b.live));
    if (!interest) return undefined;
    interest.due = false;
    return () => widen(this.#parts, interest, this.#pause);
  }

  /** The snapshot to index. Part of a table is worth it only once it has been asked for again. */
  #target(interest: Interest): Snapshot | undefined {
    const { latest } = interest;
    const reused = latest.freshness && latest.reuses > 0 ? latest : undefined;
    return this.#wholeSnapshot(interest, interest.columns) ?? reused;
  }

  #nextSample(interests: readonly Interest[]): Task | undefined {
    for (const interest of interests) {
      const snapshot = this.#target(interest);
      const rowid = rowidName(interest.table.columns);
      if (!snapshot || !rowid || snapshot.rows <= SMALL_ROWS) continue;
      if (!keepsEveryRow(snapshot.filter) || !interest.wantsSample(snapshot)) continue;
      const { connection } = this.#parts.store;
      interest.sampled(snapshot, []);
      return async () => {
        const pause = this.#pauseFor(snapshot);
        interest.sampled(snapshot, await findDimensions(connection, snapshot, rowid, pause));
      };
    }
    return undefined;
  }

  #nextIndex(interests: readonly Interest[]): Task | undefined {
    const [best] = interests
      .flatMap((interest) => {
        const snapshot = this.#target(interest);
        return snapshot ? adviseIndexes(this.#parts.store, interest, snapshot) : [];
      })
      .sort((a, b) => b.priority - a.priority);
    best?.take();
    return best && (() => this.#index(best));
  }

  /** A pause that ends the task if its snapshot has been discarded meanwhile. */
  #pauseFor(snapshot: Snapshot) {
    return async () => {
      await this.#pause();
      if (rowsOf(snapshot.live) > SMALL_ROWS) await this.#catchUp();
      if (!snapshot.freshness) throw new WeirError("cancelled");
    };
  }

  async #index({ snapshot, design, proven }: IndexAdvice): Promise<void> {
    const { store, limits } = this.#parts;
    const pause = this.#pauseFor(snapshot);
    const rowid = rowidName(snapshot.table.columns);
    if (!rowid || !(await this.#mayBeFresh(snapshot))) return;
    await pause();
    const spared = proven ? SPARED_QUERIES : Number.POSITIVE_INFINITY;
    if (!store.makeRoom(design.estimatedBytes, spared) || !snapshot.freshness) return;
    // While it is built, its scratch table takes as much room again.
    if (store.usedBytes + 2 * design.estimatedBytes > limits.memory_bytes * SAFE_HEAP_SHARE) return;
    const built = await buildIndex(store, snapshot, design, rowid, pause);
    snapshot.indexes.push({ ...built, usedAt: proven ? store.queries : Number.NEGATIVE_INFINITY });
    for (const { name, terms, learned } of snapshot.indexes.slice(0, -1)) {
      const superseded =
        startsWith(design, learned?.key ?? terms) && terms.every((it) => design.terms.includes(it));
      if (superseded) store.dropIndex(snapshot, name);
    }
  }

  async #mayBeFresh({ freshness }: Snapshot): Promise<boolean> {
    if (freshness?.fingerprint !== undefined) return true;
    const signal = AbortSignal.timeout(STAMP_TIMEOUT_MS);
    const stamp = await this.#parts.reader.stamp({
      signal,
      timeoutMs: STAMP_TIMEOUT_MS,
      idle: true,
    });
    return stamp === freshness?.stamp;
  }
}

/** An unreachable source, or an index expression that fails on some row, ends only its task. */
async function attempt(task: Task): Promise<void> {
  try {
    await task();
  } catch (error) {
    if (!(error instanceof WeirError || isFault(error, "sql", "too_big"))) throw error;
  }
}

function rowsOf({ estimatedRows }: { readonly estimatedRows?: number | undefined }): number {
  return estimatedRows ?? Number.POSITIVE_INFINITY;
}
