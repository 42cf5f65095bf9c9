import type { Dimension } from "./dataset.ts";
import { floorDivide } from "./decimal.ts";
import { formatInstant, nanosecondsOf } from "./instant.ts";
import { offsetSql, withValue } from "./offset-sql.ts";
import { isEpochUnit } from "./time-unit.ts";
import { type TimeZone, UTC } from "./time-zone.ts";
import { columnSql, isDateOnlySql, secondsSql, unroundedSql } from "./value-sql.ts";

export const GRAINS = ["hour", "day", "week", "month", "quarter", "year"] as const;
export type Grain = (typeof GRAINS)[number];

/** More than the span of all offsets, in seconds. */
const OFFSET_SPAN = 200_000n;
/** Whole hours that make any time since the year 0 positive, so that `%` rounds down. */
const HOURS_BIAS = 3600 * 20_000_000;

/**
 * The first day of each period, as `YYYY-MM-DD`, from the arguments that give a local time. `date`
 * takes half the time that `strftime` does.
 */
const FIRST_DAY: Record<Exclude<Grain, "hour">, (local: string) => string> = {
  day: (local) => `date(${local})`,
  week: (local) => `date(${local}, '-6 days', 'weekday 1')`,
  month: (local) => `date(${local}, 'start of month')`,
  quarter: (local) => {
    const firstMonth = "substr('01040710', (substr(m, 6, 2) - 1) / 3 * 2 + 1, 2)";
    const month = `date(${local}, 'start of month')`;
    return withValue("m", month, `substr(m, 1, 5) || ${firstMonth} || '-01'`);
  },
  year: (local) => `date(${local}, 'start of year')`,
};

/** SQL for the period that a timestamp falls in: its first day, or a key for {@link formatHour}. */
export function grainSql(field: Dimension, grain: Grain, zone: TimeZone): string {
  const seconds = secondsSql(field);
  if (grain === "hour") return hourSql(field, seconds, zone);
  const firstDay = FIRST_DAY[grain];
  const offset = offsetOf(field, zone);
  if (offset !== "0") return firstDay(`${withValue("s", seconds, `s + ${offset}`)}, 'unixepoch'`);

  // With no offset to add, text needs no detour through seconds.
  const column = columnSql(field.location);
  const fromSeconds = firstDay(`${seconds}, 'unixepoch'`);
  switch (field.timeUnit) {
    case "calendar_date":
    case "utc_text":
      return firstDay(`substr(${column}, 1, 10)`);
    case "date_text":
      return `coalesce(${firstDay(unroundedSql(column))}, ${fromSeconds})`;
    default:
      return fromSeconds;
  }
}

/** The start of an hour, in RFC 3339, from its key. */
export function formatHour(key: bigint): string {
  const start = floorDivide(key + OFFSET_SPAN / 2n, OFFSET_SPAN);
  return formatInstant(nanosecondsOf(Number(start)), Number(key - start * OFFSET_SPAN));
}

/**
 * The key holds the instant at which the hour starts and then its offset. So the hour that is
 * repeated when clocks go back is two groups, and hours sort as they happened.
 */
function hourSql(field: Dimension, seconds: string, zone: TimeZone): string {
  const key = (offset: string) =>
    `(s - (s + ${offset} + ${HOURS_BIAS}) % 3600) * ${OFFSET_SPAN} + ${offset}`;
  const offset = offsetOf(field, zone);
  const body = offset === "0" ? key("0") : withValue("o", offset, key("o"));
  return withValue("s", `CAST(${seconds} AS INTEGER)`, body);
}

function offsetOf({ location, timeUnit = "date_text" }: Dimension, zone: TimeZone): string {
  if (zone === UTC || timeUnit === "calendar_date") return "0";
  if (isEpochUnit(timeUnit) || timeUnit === "utc_text") return offsetSql(zone);
  return `iif(${isDateOnlySql(columnSql(location))}, 0, ${offsetSql(zone)})`;
}
