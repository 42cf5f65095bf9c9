import type { CatalogTable } from "../../catalog/catalog.ts";
import type { LoadedTable } from "../loading.ts";
import type { Snapshot } from "../snapshot.ts";
import type { LiveTable } from "../source-reader.ts";
import { type IndexWish, indexedRange, wishesOf } from "./index-wish.ts";

const MAX_WISHES = 32;
const LONGEST_BACKOFF_MS = 10 * 60_000;

export interface WeighedWish extends IndexWish {
  /** The time spent by the queries that wished for it. */
  readonly spentMs: number;
  /** Whether they read different columns. */
  readonly varies: boolean;
  readonly repeated: boolean;
  /** Whether the latest came in a burst: from a program, which will ask the same again. */
  readonly inBurst: boolean;
}

/** What queries have asked of one table. It outlives the table's snapshots. */
export class Interest {
  readonly table: CatalogTable;
  live: LiveTable;
  /** The snapshot that the latest query ran on, and the source's stamp then. */
  latest: Snapshot;
  stamp: string | undefined;
  readonly columns = new Set<string>();
  /** The column last used in a range. */
  range: string | undefined;
  readonly wishes = new Map<string, WeighedWish>();
  /** The columns to load next time: lowered each time that the table proves too large. */
  breadth: "generous" | "seen" | "none" = "generous";
  /** Whether a query has come since idle work last tried to load the table. */
  due = false;
  /** Whether a later query read a column that no earlier one had. */
  #explored = false;
  /** The columns that queries grouped, filtered or joined by. */
  readonly #keys = new Set<string>();
  /** For each sampled snapshot, the dimensions that have not been tried as an index yet. */
  readonly #dimensions = new WeakMap<Snapshot, Set<string>>();
  #widened: Snapshot | undefined;
  #wastedLoads = 0;
  #notBefore = 0;

  constructor({ need, snapshot }: LoadedTable) {
    this.table = need.table;
    this.live = need.live;
    this.latest = snapshot;
  }

  note({ need, snapshot }: LoadedTable, spentMs: number, inBurst: boolean): void {
    this.live = need.live;
    this.latest = snapshot;
    this.stamp = need.read.stamp;
    this.#explored ||=
      !inBurst && this.columns.size > 0 && need.columns.some((it) => !this.columns.has(it));
    for (const column of need.columns) this.columns.add(column);
    for (const { equal, joined, grouped } of need.accesses) {
      for (const key of [...grouped.flatMap((it) => it.columns), ...equal, ...joined])
        this.#keys.add(key);
    }
    this.range = indexedRange(need.accesses, need.live) ?? this.range;
    for (const wish of wishesOf(need)) this.#wish(wish, spentMs, inBurst);
    if (this.#widened && !this.#widened.freshness) this.loaded(undefined);
    this.due = performance.now() >= this.#notBefore;
  }

  /**
   * Notes how a load of the whole table ended. One that served no query before the source changed
   * was wasted, and each such doubles the wait, so that a busy source is left alone.
   */
  loaded(snapshot: Snapshot | undefined): void {
    if (!snapshot) {
      this.#wastedLoads = this.#widened?.reuses ? 0 : this.#wastedLoads + 1;
      const waitMs = Math.min(LONGEST_BACKOFF_MS, (2 ** this.#wastedLoads - 1) * 1000);
      this.#notBefore = performance.now() + waitMs;
    }
    this.#widened = snapshot;
  }

  wantsSample(snapshot: Snapshot): boolean {
    return this.#explored && !this.#dimensions.has(snapshot);
  }

  sampled(snapshot: Snapshot, dimensions: readonly string[]): void {
    this.#dimensions.set(snapshot, new Set(dimensions));
  }

  /** The columns that the next questions will probably group or filter by, likeliest first. */
  likelyKeys(snapshot: Snapshot): string[] {
    const isSeen = (column: string) => Number(this.#keys.has(column));
    return [...(this.#dimensions.get(snapshot) ?? [])].sort((a, b) => isSeen(b) - isSeen(a));
  }

  guessed(snapshot: Snapshot, column: string): void {
    this.#dimensions.get(snapshot)?.delete(column);
  }

  #wish(wish: IndexWish, spentMs: number, inBurst: boolean): void {
    const id = wish.key.join();
    const earlier = this.wishes.get(id);
    this.wishes.delete(id);
    const columns = [...new Set([...wish.columns, ...(earlier?.columns ?? [])])];
    const fewest = Math.min(wish.columns.length, (earlier ?? wish).columns.length);
    this.wishes.set(id, {
      key: wish.key,
      columns,
      varies: earlier?.varies || columns.length > fewest,
      inBurst,
      repeated: earlier !== undefined,
      spentMs: spentMs + (earlier?.spentMs ?? 0),
    });
    const [oldest] = this.wishes.keys();
    if (this.wishes.size > MAX_WISHES && oldest) this.wishes.delete(oldest);
  }
}
