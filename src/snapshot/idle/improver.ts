import { LRUCache } from "lru-cache";
import { WeirError } from "../../errors.ts";
import { isFault } from "../connection.ts";
import type { LoadedTable } from "../loading.ts";
import { keepsEveryRow } from "../row-filter.ts";
import { hasColumns, rowidName, type Snapshot } from "../snapshot.ts";
import { buildIndex } from "./build-index.ts";
import { designIndex, serves, startsWith, wishesOf } from "./index-wish.ts";
import { Interest, type WeighedWish } from "./interest.ts";
import { Pacer } from "./pacer.ts";
import { type IdleParts, SPARED_QUERIES, wantedColumns, widen } from "./widen.ts";

/** A query that scans fewer rows than this is quick without help. */
const WORTH_IMPROVING_ROWS = 5000;
/** Row estimates can be far off, and a load stops at the limit anyway. */
const ESTIMATE_SLACK = 2;
/** Past this share of the budget, indexes cover only what their own queries read. */
const GENEROUS_SHARE = 0.85;
const STAMP_TIMEOUT_MS = 5000;

/** Between queries, loads the tables that they scan and builds the indexes that they lacked. */
export class Improver {
  readonly #parts: IdleParts;
  readonly #onSpent: () => void;
  readonly #pacer = new Pacer();
  readonly #pause = () => this.#pacer.pause();
  readonly #interests = new LRUCache<string, Interest>({ max: 32 });
  #working = false;
  #pending = false;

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
      for (const index of snapshot.indexes) {
        if (wishesOf(need).some((wish) => serves(index, wish))) index.usedAt = store.queries;
      }
      if (!worthImproving || !need.live.retainable) continue;
      const interest = this.#interests.get(need.name) ?? new Interest(loaded);
      this.#interests.set(need.name, interest);
      interest.note(loaded, spentMs);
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
      const task = this.#nextLoad() ?? this.#nextIndex();
      this.#pending = task !== undefined;
      if (!task) return;
      try {
        await task();
      } catch (error) {
        // An unreachable source, or an index expression that fails on some row, ends only the task.
        if (!(error instanceof WeirError || isFault(error, "sql", "too_big"))) throw error;
      }
    }
  }

  #wholeSnapshot(interest: Interest, columns: Iterable<string>): Snapshot | undefined {
    return this.#parts.store
      .retainedOf(interest.table.name)
      .find((snapshot) => keepsEveryRow(snapshot.filter) && hasColumns(snapshot, columns));
  }

  #nextLoad() {
    const mostRows = this.#parts.limits.report.source_rows * ESTIMATE_SLACK;
    const [interest] = [...this.#interests.values()]
      .filter(({ due, breadth, live }) => due && breadth !== "none" && rowsOf(live) <= mostRows)
      .filter((it) => !this.#wholeSnapshot(it, wantedColumns(it, it.live)))
      .sort((a, b) => rowsOf(a.live) - rowsOf(b.live));
    if (!interest) return undefined;
    interest.due = false;
    return () => widen(this.#parts, interest, this.#pause);
  }

  #nextIndex() {
    const [best] = [...this.#interests.values()]
      .flatMap((interest) => {
        const { latest } = interest;
        // Part of a table is worth an index only once it has proved to be asked for again.
        const snapshot =
          this.#wholeSnapshot(interest, interest.columns) ??
          (latest.freshness && latest.reuses > 0 ? latest : undefined);
        if (!snapshot) return [];
        return [...interest.wishes]
          .filter(([, wish]) => hasColumns(snapshot, wish.columns))
          .filter(([, wish]) => !snapshot.indexes.some((index) => serves(index, wish)))
          .map(([id, wish]) => ({ interest, snapshot, id, wish }));
      })
      .sort((a, b) => b.wish.spentMs / b.snapshot.rows - a.wish.spentMs / a.snapshot.rows || 0);
    if (!best) return undefined;
    // Whatever comes of it, the wish is not acted on again until another query makes it.
    best.interest.wishes.delete(best.id);
    return () => this.#index(best.interest, best.snapshot, best.wish);
  }

  async #index(interest: Interest, snapshot: Snapshot, wish: WeighedWish): Promise<void> {
    const { store } = this.#parts;
    const pause = async () => {
      await this.#pause();
      if (!snapshot.freshness) throw new WeirError("cancelled");
    };
    const rowid = rowidName(snapshot.table.columns);
    if (!rowid || !(await this.#mayBeFresh(snapshot))) return;
    await pause();
    // A key that is asked for with one set of columns after another is being explored.
    const explored = snapshot.indexes.some((it) => it.learned && startsWith(it, wish.key));
    const generous = designIndex(snapshot, wish, {
      seen: [...interest.columns],
      range: interest.range,
    });
    const affordable =
      store.usedBytes + generous.estimatedBytes <= store.budgetBytes * GENEROUS_SHARE;
    const design =
      (explored || wish.varies) && affordable ? generous : designIndex(snapshot, wish, undefined);
    if (!store.makeRoom(design.estimatedBytes, SPARED_QUERIES) || !snapshot.freshness) return;
    await buildIndex(store, snapshot, design, rowid, pause);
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

function rowsOf({ estimatedRows }: { readonly estimatedRows?: number | undefined }): number {
  return estimatedRows ?? Number.POSITIVE_INFINITY;
}
