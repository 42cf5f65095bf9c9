import type { Filter } from "../planner/plan.ts";
import { filterColumns } from "./bind-filter.ts";

export interface Loadable {
  readonly name: string;
  readonly filter: Filter;
  /** Infinity if unknown. */
  readonly estimatedRows: number;
}

export interface OrderedLoad<T> {
  readonly need: T;
  /** The tables, all loaded before this one, whose join keys may narrow it. */
  readonly keyTables: ReadonlySet<string>;
}

/**
 * Orders tables so that join keys flow from filtered tables to the rest: next is always the
 * smallest table that something narrows. Keys of a larger table go only to one of `largeRows` or
 * more, since collecting them would cost more than it saves. The order depends on the plan and the
 * source alone, never on what is retained.
 */
export function loadOrder<T extends Loadable>(
  needs: readonly T[],
  largeRows: number,
): OrderedLoad<T>[] {
  const waiting = needs.toSorted((a, b) => a.estimatedRows - b.estimatedRows || 0);
  if (needs.some(({ filter }) => filter.kind === "fenced")) return dependencyOrder(waiting);
  const narrowed: T[] = [];
  const order: OrderedLoad<T>[] = [];
  while (waiting.length > 0) {
    const options = waiting.map((need) => {
      const useful = narrowed.filter(
        (other) => other.estimatedRows <= need.estimatedRows || need.estimatedRows >= largeRows,
      );
      return { need, keyTables: new Set(useful.map(({ name }) => name)) };
    });
    const next = options.find(({ need, keyTables }) => narrows(need.filter, keyTables));
    if (!next) return [...order, ...options];
    order.push(next);
    narrowed.push(next.need);
    waiting.splice(waiting.indexOf(next.need), 1);
  }
  return order;
}

/**
 * Under a row policy, keys are what keeps rows outside it from being read at all. So each table
 * follows those whose keys it takes, whatever their sizes.
 */
function dependencyOrder<T extends Loadable>(needs: readonly T[]): OrderedLoad<T>[] {
  const order: OrderedLoad<T>[] = [];
  const loaded = new Set<string>();
  const isReady = ({ name, filter }: T) =>
    filterColumns(name, filter).every(({ table }) => table === name || loaded.has(table));
  for (;;) {
    const waiting = needs.filter(({ name }) => !loaded.has(name));
    const need = waiting.find(isReady) ?? waiting[0];
    if (!need) return order;
    order.push({ need, keyTables: new Set(loaded) });
    loaded.add(need.name);
  }
}

function narrows(filter: Filter, keyTables: ReadonlySet<string>): boolean {
  switch (filter.kind) {
    case "and":
      return filter.terms.some((term) => narrows(term, keyTables));
    case "or":
      return filter.terms.every((term) => narrows(term, keyTables));
    case "alike":
      return narrows(filter.filter, keyTables);
    case "keys":
      return keyTables.has(filter.of.table);
    case "not_null":
      return false;
    default:
      return true;
  }
}
