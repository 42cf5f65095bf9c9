/** PostgreSQL counts days and microseconds from 2000-01-01, in the proleptic Gregorian calendar. */
export const MICROS_PER_DAY = 86_400_000_000;

/** 0001-01-01 and 10000-01-01. Between them, a date's text sorts as the date does. */
export const FIRST_ORDINARY_DAY = -730_119;
export const END_OF_ORDINARY_DAYS = 2_921_940;

const DAYS_PER_ERA = 146_097;
const DAYS_FROM_MARCH_OF_YEAR_ZERO = 730_425;

/** `YYYY-MM-DD`, followed by ` BC` before the year 1, as PostgreSQL prints it. */
export function dateText(days: number): string {
  // Counting years from March puts the leap day last. `Date` stops far short of PostgreSQL's range.
  const shifted = days + DAYS_FROM_MARCH_OF_YEAR_ZERO;
  const era = Math.floor(shifted / DAYS_PER_ERA);
  const dayOfEra = shifted - era * DAYS_PER_ERA;
  const leapDays =
    Math.floor(dayOfEra / 1460) - Math.floor(dayOfEra / 36_524) + Math.floor(dayOfEra / 146_096);
  const yearOfEra = Math.floor((dayOfEra - leapDays) / 365);
  const dayOfYear =
    dayOfEra - (365 * yearOfEra + Math.floor(yearOfEra / 4) - Math.floor(yearOfEra / 100));
  const monthFromMarch = Math.floor((5 * dayOfYear + 2) / 153);
  const day = dayOfYear - Math.floor((153 * monthFromMarch + 2) / 5) + 1;
  const month = ((monthFromMarch + 2) % 12) + 1;
  const year = era * 400 + yearOfEra + (month <= 2 ? 1 : 0);
  const text = `${pad(year > 0 ? year : 1 - year, 4)}-${pad(month, 2)}-${pad(day, 2)}`;
  return year > 0 ? text : `${text} BC`;
}

/** `YYYY-MM-DD HH:MM:SS[.ffffff]` without trailing zeros, and ` BC` as for a date. */
export function timestampText(days: number, microsOfDay: number): string {
  const [date, era] = dateText(days).split(" ");
  const seconds = Math.floor(microsOfDay / 1e6);
  const clock = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  const fraction = `.${pad(microsOfDay % 1e6, 6)}`.replace(/\.?0*$/, "");
  return `${date} ${clock.map((part) => pad(part, 2)).join(":")}${fraction}${era ? " BC" : ""}`;
}

function pad(value: number, width: number): string {
  return String(value).padStart(width, "0");
}
