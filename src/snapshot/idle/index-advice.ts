import { quoteName } from "../../values/text.ts";
import { hasColumns, type Snapshot } from "../snapshot.ts";
import type { SnapshotStore } from "../snapshot-store.ts";
import { designIndex, type IndexDesign, type IndexWish, serves, startsWith } from "./index-wish.ts";
import type { Interest } from "./interest.ts";

/** An index on this few rows takes a step or two, so every wish for one is granted. */
export const SMALL_ROWS = 20_000;
/** Past this share of the budget, indexes cover only what their own queries read. */
const GENEROUS_SHARE = 0.9;

/** An index worth building. */
export interface IndexAdvice {
  readonly snapshot: Snapshot;
  readonly design: IndexDesign;
  /** Whether queries have shown a need for it. Only such an index may evict another. */
  readonly proven: boolean;
  /** Higher is sooner. */
  readonly priority: number;
  /** Keeps it from being advised again until another query asks for it. */
  take(): void;
}

/**
 * What to build on a table's snapshot. First come wishes that will recur, as a dashboard's do. An
 * analyst never repeats a question, so next come wide indexes on each column likely to be grouped
 * or filtered by. Last come the wishes made once.
 */
export function adviseIndexes(
  store: SnapshotStore,
  interest: Interest,
  snapshot: Snapshot,
): IndexAdvice[] {
  const hasIndexOn = (key: readonly string[]) =>
    snapshot.indexes.some((index) => index.learned && startsWith(index, key));
  const affordable = (design: IndexDesign) =>
    store.usedBytes + design.estimatedBytes <= store.budgetBytes * GENEROUS_SHARE;
  const generous = (wish: IndexWish) =>
    designIndex(snapshot, wish, { seen: [...interest.columns], range: interest.range });

  const wished = [...interest.wishes]
    .filter(([, wish]) => hasColumns(snapshot, wish.columns))
    .filter(([, wish]) => !snapshot.indexes.some((index) => serves(index, wish)))
    .map(([id, wish]) => {
      const proven = wish.repeated || wish.inBurst || snapshot.rows <= SMALL_ROWS;
      const wide = !wish.inBurst && (wish.varies || hasIndexOn(wish.key)) && generous(wish);
      return {
        snapshot,
        design: wide && affordable(wide) ? wide : designIndex(snapshot, wish, undefined),
        proven,
        priority: (proven ? 2 : 0) + share(wish.spentMs / (snapshot.rows + 1)),
        take: () => interest.wishes.delete(id),
      };
    });

  const guessed = interest
    .likelyKeys(snapshot)
    .filter((column) => !hasIndexOn([quoteName(column)]))
    .slice(0, 1)
    .map((column) => ({
      snapshot,
      design: generous({ key: [quoteName(column)], columns: [column] }),
      proven: false,
      priority: 1,
      take: () => interest.guessed(snapshot, column),
    }));
  return [...wished, ...guessed.filter(({ design }) => affordable(design))];
}

/** Maps a positive weight below 1, keeping its order. */
function share(weight: number): number {
  return weight / (weight + 1);
}
