import type { AccessPattern } from "../../planner/plan.ts";
import { quoteName } from "../../values/text.ts";
import { covers } from "../index-choice.ts";
import { integerKeyOf, type Snapshot, type SnapshotIndex } from "../snapshot.ts";
import type { LiveTable } from "../source-reader.ts";
import type { LiveNeed } from "../table-needs.ts";

const MAX_KEY_TERMS = 5;
const MAX_COVERED_COLUMNS = 16;
/** A column this narrow on average is covered even before a query asks for it. */
const NARROW_BYTES = 16;

/** A covering index that would have sped up a query. */
export interface IndexWish {
  /** The terms to search, group or order by, as SQL. */
  readonly key: readonly string[];
  /** The columns that it must hold, so that the table is never visited. */
  readonly columns: readonly string[];
}

/**
 * `WHERE kind = ? AND at > ? GROUP BY model` wishes for `(kind, model, at)`: rows are found without
 * a scan and arrive grouped without a sort.
 */
export function wishesOf({ accesses, columns, live }: LiveNeed): IndexWish[] {
  return accesses
    .filter(({ equal }) => !equal.some((column) => column === live.integerKey))
    .flatMap((access) => keysOf(access, live))
    .filter((key) => key.length > 0 && key[0] !== quoteName(live.integerKey ?? ""))
    .map((key) => ({ key: [...new Set(key)].slice(0, MAX_KEY_TERMS), columns }));
}

function keysOf(access: AccessPattern, live: LiveTable): string[][] {
  const equal = access.equal.toSorted().map(quoteName);
  const range = indexedRange([access], live);
  const ranged = range === undefined ? [] : [quoteName(range)];
  const grouped = access.grouped.map(({ sql }) => sql);
  const lookups = [...access.correlated, ...access.joined].filter((it) => it !== live.integerKey);
  const arranged = [grouped, access.ordered.map(quoteName), ...lookups.map((it) => [quoteName(it)])]
    .filter((terms) => terms.length > 0)
    .map((terms) => [...equal, ...terms, ...ranged]);
  // Unless equalities narrow it, a range needs an index of its own to be found and counted.
  return arranged.length === 0 || equal.length === 0
    ? [[...equal, ...ranged], ...arranged]
    : arranged;
}

/**
 * A column searched by range that the source indexes too, which is usually time. A range on any
 * other, such as `cost > 0`, tends to keep most rows, and its index is slow to build.
 */
export function indexedRange(accesses: readonly AccessPattern[], live: LiveTable) {
  return accesses
    .flatMap(({ range }) => range)
    .find((column) => live.indexes.some((index) => index.includes(column)));
}

export function serves(index: SnapshotIndex, wish: IndexWish): boolean {
  return index.learned !== undefined && startsWith(index, wish.key) && covers(index, wish.columns);
}

export function startsWith({ terms }: Pick<SnapshotIndex, "terms">, key: readonly string[]) {
  return key.every((term, position) => terms[position] === term);
}

export interface IndexDesign {
  readonly key: readonly string[];
  readonly terms: readonly string[];
  readonly columns: readonly string[];
  readonly estimatedBytes: number;
}

/**
 * Lays out an index. A `generous` one also covers what later questions are likely to ask for: the
 * columns `seen` so far, then other narrow ones.
 */
export function designIndex(
  snapshot: Snapshot,
  wish: IndexWish,
  generous: { readonly seen: readonly string[]; readonly range: string | undefined } | undefined,
): IndexDesign {
  const bytesOf = (column: string) => snapshot.columnBytes.get(column) ?? Number.POSITIVE_INFINITY;
  const extras = [...(generous?.seen ?? []), ...(generous ? snapshot.columns : [])].filter(
    (column) => bytesOf(column) <= snapshot.rows * NARROW_BYTES,
  );
  // Time and the key grow with the rowid, so after the key they make every insert an append.
  const ascending = [generous?.range, integerKeyOf(snapshot)].filter(
    (column): column is string => column !== undefined && snapshot.columns.includes(column),
  );
  const required = new Set([...ascending, ...wish.columns]);
  const columns = [...new Set([...required, ...extras])].slice(
    0,
    Math.max(required.size, MAX_COVERED_COLUMNS),
  );
  return {
    key: wish.key,
    terms: [...new Set([...wish.key, ...columns.map(quoteName)])],
    columns,
    estimatedBytes: columns.reduce((sum, column) => sum + bytesOf(column), snapshot.rows * 8),
  };
}
