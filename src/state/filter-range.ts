import { NS_PER_MS } from "../clock.ts";
import { timeOfId } from "../random-id.ts";
import type { RowFilter } from "../snapshot/row-filter.ts";
import { greatest, least, MAX_INT64, MIN_INT64 } from "../values/integers.ts";
import type { SqlValue } from "../values/typed-value.ts";

/** Both ends are included. */
export interface Range {
  readonly low: bigint;
  readonly high: bigint;
}

const EVERY_INTEGER: Range = { low: MIN_INT64, high: MAX_INT64 };
const NO_INTEGER: Range = { low: MAX_INT64, high: MIN_INT64 };

/**
 * A range of the integer column `time` that holds every row which the filter keeps. The column
 * `id`, if there is one, holds identifiers that were made from `time`.
 */
export function filterRange(filter: RowFilter, time?: string, id?: string): Range {
  if ("terms" in filter) {
    const ranges = filter.terms.map((term) => filterRange(term, time, id));
    return filter.kind === "and" ? ranges.reduce(overlap, EVERY_INTEGER) : span(ranges);
  }
  if (filter.column !== time && filter.column !== id) return EVERY_INTEGER;
  const rangeOf = filter.column === time ? exactly : millisecondOf;
  if (filter.kind === "in") return span(filter.operands.map(rangeOf));
  if (filter.kind !== "compare" || filter.op === "<>") return EVERY_INTEGER;
  const { low, high } = rangeOf(filter.operand);
  return {
    low: filter.op.startsWith("<") ? EVERY_INTEGER.low : low,
    high: filter.op.startsWith(">") ? EVERY_INTEGER.high : high,
  };
}

function exactly(value: SqlValue): Range {
  return typeof value === "bigint" ? { low: value, high: value } : EVERY_INTEGER;
}

/** Text is only ever tested for equality, so what is no identifier matches nothing. */
function millisecondOf(id: SqlValue): Range {
  const low = timeOfId(String(id));
  if (low === undefined) return NO_INTEGER;
  return overlap({ low, high: low + NS_PER_MS - 1n }, EVERY_INTEGER);
}

function overlap(a: Range, b: Range): Range {
  return { low: greatest(a.low, b.low), high: least(a.high, b.high) };
}

function span(ranges: readonly Range[]): Range {
  return ranges.reduce(
    (a, b) => ({ low: least(a.low, b.low), high: greatest(a.high, b.high) }),
    NO_INTEGER,
  );
}
