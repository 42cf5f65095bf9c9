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

const EPOCH_SPELLINGS: readonly (readonly [RegExp, EpochUnit])[] = [
  [/^(unix[_ ])?(s|seconds)\b/i, "unix_seconds"],
  [/^(unix[_ ])?(ms|millis|milliseconds)\b/i, "unix_milliseconds"],
  [/^(unix[_ ])?(us|micros|microseconds)\b/i, "unix_microseconds"],
  [/^(unix[_ ])?(ns|nanos|nanoseconds)\b/i, "unix_nanoseconds"],
];

export function isEpochUnit(unit: TimeUnit): unit is EpochUnit {
  return Object.hasOwn(TICK_NS, unit);
}

/** How a timestamp field's column holds time, by the field's `unit` or else the column's. */
export function timeUnitOf(column: CatalogColumn, unit = column.unit ?? ""): TimeUnit | undefined {
  const named =
    TEXT_UNITS.find((known) => known === unit) ??
    EPOCH_SPELLINGS.find(([spelling]) => spelling.test(unit))?.[1];
  const isText = column.type === "TEXT" && !/^(unix|epoch)/i.test(unit);
  return named ?? (isText ? "date_text" : undefined);
}
