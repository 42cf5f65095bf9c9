import type { CatalogColumn } from "../catalog/catalog.ts";

/** The length of one step of each numeric unit, in nanoseconds. */
export const TICK_NS = {
  unix_seconds: 1_000_000_000n,
  unix_milliseconds: 1_000_000n,
  unix_microseconds: 1_000n,
  unix_nanoseconds: 1n,
} as const;
export type EpochUnit = keyof typeof TICK_NS;

/**
 * `date_text` is any ISO 8601 spelling. The others promise one spelling, whose order as text is its
 * order in time: `YYYY-MM-DD`, and `YYYY-MM-DD HH:MM:SS[.fraction]` in UTC without trailing zeros.
 */
const TEXT_UNITS = ["date_text", "calendar_date", "utc_text"] as const;

export type TimeUnit = EpochUnit | (typeof TEXT_UNITS)[number];

export const TIME_UNITS = [...Object.keys(TICK_NS), ...TEXT_UNITS] as readonly TimeUnit[];

const EPOCH_PREFIX = /^(?:(?:unix|epoch)[_ -]?)*/i;
const EPOCH_SPELLINGS: readonly (readonly [RegExp, EpochUnit])[] = [
  [/^(s|secs?|seconds?)\b/i, "unix_seconds"],
  [/^(ms|millis?|milliseconds?)\b/i, "unix_milliseconds"],
  [/^(us|micros?|microseconds?)\b/i, "unix_microseconds"],
  [/^(ns|nanos?|nanoseconds?)\b/i, "unix_nanoseconds"],
];

export function isEpochUnit(unit: TimeUnit): unit is EpochUnit {
  return Object.hasOwn(TICK_NS, unit);
}

/** The unit that a `unit` of the config starts with, if it is one of time. */
export function namedTimeUnit(unit = ""): TimeUnit | undefined {
  return TIME_UNITS.find((known) => known === unit.split(" ")[0]);
}

/** How a timestamp field's column holds time, by the field's `unit` or else the column's. */
export function timeUnitOf(column: CatalogColumn, unit = column.unit ?? ""): TimeUnit | undefined {
  const step = unit.replace(EPOCH_PREFIX, "");
  const named = namedTimeUnit(unit) ?? EPOCH_SPELLINGS.find(([each]) => each.test(step))?.[1];
  if (named && named !== "date_text") return named;
  if (!named && (column.type !== "TEXT" || step !== unit)) return undefined;
  // The catalog may know which spelling the text has, and that allows exact ranges.
  const known = namedTimeUnit(column.unit);
  return known && !isEpochUnit(known) ? known : "date_text";
}
