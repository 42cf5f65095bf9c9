import { ROWID_NAMES } from "../values/text.ts";
import type { Column, Output, Source } from "./scope.ts";

/** What a column name can refer to at one place in a statement. */
export interface Names {
  readonly sources: readonly Source[];
  /** Whether a column that `USING` merges is certain to be its leftmost table's. */
  readonly mergesLeft: boolean;
  /** The result columns with an alias, which every clause but the result itself can see. */
  readonly aliases?: ReadonlyMap<string, Output> | undefined;
  readonly outer?: Names | undefined;
}

/** `other` is something that exists, or may, but is not certain to be one plain column. */
export type Finding = Column | "other" | "rowid" | "missing";

/** Names that SQLite gives to a subquery's repeated or unnamed columns. */
const MADE_UP_NAME = /:\d+$|^column\d+$|\/\*|--/;

export function mayBeMadeUp(name: string): boolean {
  return MADE_UP_NAME.test(name);
}

/**
 * Looks a folded name up in SQLite's order: in each query from the inside out, the columns of its
 * sources, then their row ids, then its result aliases.
 */
export function findColumn(
  names: Names | undefined,
  qualifier: string | undefined,
  name: string,
): Finding {
  const isMadeUp = mayBeMadeUp(name);
  for (let level = names; level; level = level.outer) {
    const sources =
      qualifier === undefined
        ? level.sources
        : level.sources.filter((source) => source.qualifiers.includes(qualifier));
    if (isMadeUp && sources.some((source) => !source.table)) return "other";
    const [first, second] = sources.filter((source) => source.columnNamed.has(name));
    const column = first?.columnNamed.get(name);
    // Two matches are either merged by USING, or ambiguous and refused by SQLite.
    if (column) return second && !level.mergesLeft ? "other" : column;
    if (ROWID_NAMES.includes(name) && sources.some((source) => source.table)) return "rowid";
    const alias = qualifier === undefined && level.aliases?.get(name);
    if (alias) return alias.column ?? "other";
  }
  return ROWID_NAMES.includes(name) ? "rowid" : "missing";
}
