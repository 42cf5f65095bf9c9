import {
  FIRST_REGULAR_YEAR,
  PERIODS_END,
  type Period,
  SECONDS_PER_DAY,
  type TimeZone,
} from "./time-zone.ts";

const REGULAR_FROM = Date.UTC(FIRST_REGULAR_YEAR, 0) / 1000;
/** Three levels of this width cover any zone, and stay within what SQLite's parser can nest. */
const BRANCHES = 8;

const cache = new WeakMap<TimeZone, string>();

/**
 * Names a value inside `body`, so that it is computed once for each row. SQLite never flattens a
 * subquery that has no `FROM`.
 */
export function withValue(name: string, value: string, body: string): string {
  return `(SELECT ${body} FROM (SELECT ${value} AS ${name}))`;
}

/**
 * SQL for a zone's offset in seconds at the Unix time `s`. SQLite knows no zones, so this is a
 * search tree over the zone's history, of about a dozen comparisons for each row.
 */
export function offsetSql(zone: TimeZone): string {
  const sql = cache.get(zone) ?? wholeHistory(zone.periods);
  cache.set(zone, sql);
  return sql;
}

function wholeHistory(periods: readonly Period[]): string {
  const regular = periods.slice(periods.findLastIndex(({ at }) => at <= REGULAR_FROM));
  if (regular.length === 1) return search("s", periods);
  const beyond = withValue("r", sameDayOfRegularYear(), search("r", regular));
  return `CASE WHEN s < ${PERIODS_END} THEN ${search("s", periods)} ELSE ${beyond} END`;
}

function search(time: string, periods: readonly Period[]): string {
  if (periods.length === 1) return String(periods[0]?.offset);
  const size = Math.ceil(periods.length / BRANCHES);
  const branches = Array.from({ length: Math.ceil(periods.length / size) }, (_, index) => {
    const found = search(time, periods.slice(index * size, (index + 1) * size));
    const next = periods[(index + 1) * size];
    return next ? `WHEN ${time}<${next.at} THEN ${found}` : `ELSE ${found}`;
  });
  return `CASE ${branches.join(" ")} END`;
}

/** Moves `s` to the regular year whose 1 December, and so every clock change, is on the same weekday. */
function sameDayOfRegularYear(): string {
  const december = "unixepoch(s, 'unixepoch', 'start of year', '+11 months')";
  const byWeekday = new Map<number, number>();
  for (let year = FIRST_REGULAR_YEAR; byWeekday.size < 7; year++) {
    const first = Date.UTC(year, 11) / 1000;
    byWeekday.set((first / SECONDS_PER_DAY) % 7, first);
  }
  const choices = [...byWeekday].map(([weekday, first]) => `WHEN ${weekday} THEN ${first}`);
  return `s - ${december} + CASE ${december} / ${SECONDS_PER_DAY} % 7 ${choices.join(" ")} END`;
}
