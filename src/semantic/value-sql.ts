import { NS_PER_SECOND } from "../clock.ts";
import type { FieldType } from "../config/datasets.ts";
import { MAX_INT64 } from "../values/integers.ts";
import { quoteName } from "../values/text.ts";
import type { Dimension, Field, Location, Measure } from "./dataset.ts";
import { isEpochUnit, TICK_NS, type TimeUnit } from "./time-unit.ts";

export function columnSql({ relation, column }: Location): string {
  return `${relation.alias}.${quoteName(column.name)}`;
}

/**
 * SQL for a field's value in its stored unit, in a form that sorts and compares as its type does.
 * For a dimension whose column already is such a form, it is the bare column.
 */
export function valueSql(field: Field): string {
  return field.kind === "measure"
    ? measureSql(field)
    : asType(field.location, field.type, field.timeUnit);
}

/** SQL for a timestamp's whole Unix seconds, rounded down. */
export function secondsSql({ location, timeUnit = "date_text" }: Dimension): string {
  if (!isEpochUnit(timeUnit)) return textSeconds(columnSql(location));
  const value = asNumber(location);
  const ticks = NS_PER_SECOND / TICK_NS[timeUnit];
  if (location.column.type !== "INTEGER") return `CAST(floor(${value} / ${ticks}.0) AS INTEGER)`;
  // Stray text in a numeric column is greater than every number, and so gives NULL.
  const isNumber = `${value} <= ${MAX_INT64}`;
  if (ticks === 1n) return `CASE WHEN ${isNumber} THEN ${value} END`;
  const negative = `WHEN ${value} < 0 THEN (${value} - ${ticks - 1n}) / ${ticks}`;
  return `CASE ${negative} WHEN ${isNumber} THEN ${value} / ${ticks} END`;
}

/** Whether date text holds a calendar date, which is the same day in every zone. */
export function isDateOnlySql(column: string): string {
  return `length(${column}) = 10`;
}

function measureSql({ aggregate, location, type, timeUnit, divisor, places }: Measure): string {
  if (!location) return "count(*)";
  if (aggregate === "count") return `count(${columnSql(location)})`;
  if (aggregate === "count_distinct") return `count(DISTINCT ${columnSql(location)})`;
  const total = `${aggregate}(${asType(location, type, timeUnit)})`;
  // Dividing last keeps a sum of micro-dollars exact up to the one final rounding.
  const scaled = divisor === 1n ? total : `${total} / ${divisor}.0`;
  return places === undefined ? scaled : `round(${scaled}, ${places})`;
}

function asType(location: Location, type: FieldType, timeUnit: TimeUnit | undefined): string {
  const column = columnSql(location);
  if (timeUnit === "date_text") return sortableTextSql(column);
  if (timeUnit && !isEpochUnit(timeUnit)) return column;
  if (type === "text") return location.column.type === "TEXT" ? column : `CAST(${column} AS TEXT)`;
  if (type === "boolean" && !holdsNumbers(location)) {
    const among = (words: string) => `lower(${column}) IN (${words})`;
    const [yes, no] = ["'1', 't', 'true', 'y', 'yes'", "'0', 'f', 'false', 'n', 'no'"];
    return `CASE WHEN ${among(yes)} THEN 1 WHEN ${among(no)} THEN 0 END`;
  }
  return asNumber(location);
}

function holdsNumbers({ column }: Location): boolean {
  return column.type === "INTEGER" || column.type === "REAL";
}

/** A bare `CAST` would read text that is no number as zero. */
function asNumber(location: Location): string {
  const column = columnSql(location);
  const number = `CAST(${column} AS NUMERIC)`;
  return holdsNumbers(location) ? column : `CASE WHEN ${number} = ${column} THEN ${number} END`;
}

/** Date text for a date function, which would round `23:59:59.9996` into the next day. */
export function unroundedSql(column: string): string {
  return `replace(${column}, '.999', '.0')`;
}

/** SQLite reads an offset only as `+01:00`, so `+01` and `+0100` need a second and a third try. */
function textSeconds(column: string): string {
  const text = unroundedSql(column);
  const withColon = `substr(${text}, 1, length(${text}) - 2) || ':' || substr(${column}, -2)`;
  return `coalesce(unixepoch(${text}), unixepoch(${text} || ':00'), unixepoch(${withColon}))`;
}

/** Date text of any spelling as `YYYY-MM-DD`, or in UTC as `YYYY-MM-DD HH:MM:SS[.fraction]`. */
function sortableTextSql(column: string): string {
  const whole = `datetime(${textSeconds(column)}, 'unixepoch')`;
  const tail = `substr(${column}, 20)`;
  const suffix = `ltrim(${tail}, '.0123456789')`;
  const fraction = `substr(${column}, 20, length(${tail}) - length(${suffix}))`;
  return [
    `CASE WHEN ${isDateOnlySql(column)} THEN date(${column})`,
    `WHEN instr(${column}, '.') THEN ${whole} || rtrim(rtrim(${fraction}, '0'), '.')`,
    `ELSE ${whole} END`,
  ].join(" ");
}
