/**
 * Answers semantic requests over plain objects, one row at a time. It shares no code with the
 * compiler, and asks `Intl` about each instant.
 *
 * A row maps dimension names to values: text, a `bigint`, a number, NULL, or a time, which is
 * `{ ns }` or the calendar date `{ date }`. A filter's values are `{ text, value }`.
 */

const NS = 1_000_000_000n;
const formats = new Map();

const wholeSeconds = (ns) => Number((ns - (((ns % NS) + NS) % NS)) / NS);
const two = (number) => String(number).padStart(2, "0");

/** What the clocks of a zone show at an instant, and how far that is from UTC. */
export function localTime(ns, timeZone) {
  const parts = ["year", "month", "day", "hour", "minute", "second"];
  if (!formats.has(timeZone)) {
    const numeric = Object.fromEntries(parts.map((part) => [part, "numeric"]));
    formats.set(
      timeZone,
      new Intl.DateTimeFormat("en", { timeZone, hourCycle: "h23", ...numeric }),
    );
  }
  const seconds = wholeSeconds(ns);
  const shown = formats.get(timeZone).formatToParts(seconds * 1000);
  const [year, month, ...rest] = parts.map((part) =>
    Number(shown.find(({ type }) => type === part).value),
  );
  const clock = new Date(Date.UTC(year, month - 1, ...rest));
  const offset = clock.getTime() / 1000 - seconds;
  const size = Math.abs(offset);
  const fields = [
    Math.floor(size / 3600),
    Math.floor(size / 60) % 60,
    ...(size % 60 ? [size % 60] : []),
  ];
  const digits = String(ns - BigInt(seconds) * NS)
    .padStart(9, "0")
    .replace(/0+$/, "");
  return {
    reading: clock.toISOString().slice(0, 19),
    fraction: digits && `.${digits}`,
    offset,
    suffix: offset === 0 ? "Z" : (offset < 0 ? "-" : "+") + fields.map(two).join(":"),
  };
}

/** The first instant at which a zone's calendar shows `date` or a later day. */
function startOfDay(date, timeZone) {
  const midnight = Date.parse(date) / 1000;
  const hasBegun = (seconds) => localTime(BigInt(seconds) * NS, timeZone).reading >= date;
  let seconds = midnight - 16 * 3600;
  for (const step of [1800, 60, 1]) while (!hasBegun(seconds + step)) seconds += step;
  return BigInt(seconds + 1) * NS;
}

/** `{ shown, rank }` of the period that a time falls in. */
export function periodOf(time, grain, timeZone) {
  const { reading, offset, suffix } = time.date
    ? { reading: `${time.date}T00`, offset: 0, suffix: "Z" }
    : localTime(time.ns, timeZone);
  if (grain === "hour") {
    const hour = `${reading.slice(0, 13)}:00:00`;
    return { shown: hour + suffix, rank: Date.parse(`${hour}Z`) / 1000 - offset + offset / 1e6 };
  }
  const day = new Date(reading.slice(0, 10));
  if (grain === "week") day.setUTCDate(day.getUTCDate() - ((day.getUTCDay() + 6) % 7));
  if (grain === "month") day.setUTCDate(1);
  if (grain === "quarter") day.setUTCMonth(day.getUTCMonth() - (day.getUTCMonth() % 3), 1);
  if (grain === "year") day.setUTCMonth(0, 1);
  return { shown: day.toISOString().slice(0, 10), rank: day.getTime() };
}

function cellOf(value, timeZone) {
  if (value?.date) return { shown: value.date, rank: BigInt(Date.parse(value.date)) * 2_000_000n };
  if (value?.ns === undefined) return { shown: value, rank: value };
  const { reading, fraction, suffix } = localTime(value.ns, timeZone);
  return { shown: reading + fraction + suffix, rank: value.ns * 2n + 1n };
}

function compare(a, b) {
  if (a === null || b === null) return Number(a !== null) - Number(b !== null);
  return a < b ? -1 : Number(a > b);
}

/** Whether a value passes a filter. In a request, "is not" holds for NULL; in a policy it does not. */
function passes(value, { op, values }, timeZone, isPolicy) {
  if (op === "is_null" || op === "not_null") return (value === null) === (op === "is_null");
  if (value === null) return !isPolicy && (op === "ne" || op === "not_in");
  const comparable = (each) => (each.date ? startOfDay(each.date, timeZone) : (each.ns ?? each));
  const orders = values.map((each) => compare(comparable(value), comparable(each.value)));
  const [order] = orders;
  return {
    eq: () => order === 0,
    ne: () => order !== 0,
    in: () => orders.includes(0),
    not_in: () => !orders.includes(0),
    lt: () => order < 0,
    lte: () => order <= 0,
    gt: () => order > 0,
    gte: () => order >= 0,
    contains: () => value.includes(values[0].value),
    starts_with: () => value.startsWith(values[0].value),
  }[op]();
}

export function isInPolicy(row, policy) {
  return policy.every((filter) => passes(row[filter.field], filter, "UTC", true));
}

/** `measures` maps each measure's name to a function of a group's rows. */
export function evaluate(rows, measures, request, policy) {
  const { dimensions, filters, order_by, timezone, limit } = request;
  const isMeasure = (name) => Object.hasOwn(measures, name);
  const cell = (group, name) => {
    if (isMeasure(name)) return cellOf(measures[name](group), timezone);
    const [field, grain] = name.split(":");
    const value = group[0][field];
    return grain && value ? periodOf(value, grain, timezone) : cellOf(value, timezone);
  };
  const holds = (ofMeasures, read) =>
    filters
      .filter(({ field }) => isMeasure(field) === ofMeasures)
      .every((filter) => passes(read(filter.field), filter, timezone, false));

  const kept = rows.filter((row) => isInPolicy(row, policy) && holds(false, (name) => row[name]));
  const groups = new Map(dimensions.length === 0 ? [["", []]] : []);
  for (const [index, row] of kept.entries()) {
    const shown = dimensions.map((name) => cell([row], name).shown);
    const key =
      request.measures.length === 0 ? index : shown.map((each) => `${typeof each}${each}`).join();
    groups.set(key, [...(groups.get(key) ?? []), row]);
  }
  const keys = [...order_by, ...dimensions.map((field) => ({ field, direction: "asc" }))];
  const inOrder = (a, b) =>
    keys
      .map(({ field, direction }) => {
        const order = compare(cell(a, field).rank, cell(b, field).rank);
        return direction === "desc" ? -order : order;
      })
      .find(Boolean) ?? 0;
  const all = [...groups.values()]
    .filter((group) => holds(true, (name) => measures[name](group)))
    .sort(inOrder)
    .map((group) => [...dimensions, ...request.measures].map((name) => cell(group, name).shown));
  return { rows: all.slice(0, limit), truncated: all.length > limit };
}
