import type { CatalogTable } from "../../catalog/catalog.ts";
import type { LoadedTable } from "../loading.ts";
import type { Snapshot } from "../snapshot.ts";
import type { LiveTable } from "../source-reader.ts";
import { type IndexWish, wishesOf } from "./index-wish.ts";

const MOST_WISHES = 32;
const LONGEST_BACKOFF_MS = 10 * 60_000;

export interface WeighedWish extends IndexWish {
  /** The time spent by the queries that wished for it. */
  readonly spentMs: number;
  /** Whether they read different columns. */
  readonly varies: boolean;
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
  #widened: Snapshot | undefined;
  #wastedLoads = 0;
  #notBefore = 0;

  constructor({ need, snapshot }: LoadedTable) {
    this.table = need.table;
    this.live = need.live;
    this.latest = snapshot;
  }

  note({ need, snapshot }: LoadedTable, spentMs: number): void {
    this.live = need.live;
    this.latest = snapshot;
    this.stamp = need.read.stamp;
    for (const column of need.columns) this.columns.add(column);
    this.range = need.accesses.flatMap(({ range }) => range)[0] ?? this.range;
    for (const wish of wishesOf(need)) this.#wish(wish, spentMs);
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

  #wish(wish: IndexWish, spentMs: number): void {
    const id = wish.key.join();
    const earlier = this.wishes.get(id);
    this.wishes.delete(id);
    const columns = [...new Set([...wish.columns, ...(earlier?.columns ?? [])])];
    const fewest = Math.min(wish.columns.length, (earlier ?? wish).columns.length);
    this.wishes.set(id, {
      key: wish.key,
      columns,
      varies: earlier?.varies || columns.length > fewest,
      spentMs: spentMs + (earlier?.spentMs ?? 0),
    });
    const [oldest] = this.wishes.keys();
    if (this.wishes.size > MOST_WISHES && oldest) this.wishes.delete(oldest);
  }
}
