/** From `at` on, in Unix seconds, local time is `offset` seconds ahead of UTC. */
export interface Period {
  readonly at: number;
  readonly offset: number;
}

export const SECONDS_PER_DAY = 86_400;

const startOfYear = (year: number) => Date.UTC(year, 0) / 1000;

/** No zone left its local mean time before this. */
const FIRST_CHANGE = startOfYear(1840);
const FIRST_SEASONAL_CHANGE = startOfYear(1914);
/** By this year every zone follows a rule of weekdays and months, or has stopped changing. */
export const FIRST_REGULAR_YEAR = 2088;
/** The periods end here, having covered a regular year that starts on each day of the week. */
export const PERIODS_END = startOfYear(FIRST_REGULAR_YEAR + 12);

/** Steps shorter than any period of their era, so that a search misses none. */
const EARLY_STEP = 180 * SECONDS_PER_DAY;
const STEP = 6 * SECONDS_PER_DAY;

const ZONE_NAME = /^[A-Za-z][A-Za-z0-9_+/-]{0,63}$/;
const OFFSET = /GMT(?:([+-])(\d\d):(\d\d)(?::(\d\d))?)?$/;

/** An IANA time zone. Its history is read from `Intl` once, when it is first needed. */
export class TimeZone {
  readonly name: string;
  readonly #lookUp: (seconds: number) => number;
  #periods: readonly Period[] | undefined;

  constructor(name: string, lookUp: (seconds: number) => number, periods?: readonly Period[]) {
    this.name = name;
    this.#lookUp = lookUp;
    this.#periods = periods;
  }

  /** In order, from the beginning of time to {@link PERIODS_END}. */
  get periods(): readonly Period[] {
    this.#periods ??= findPeriods(this.#lookUp);
    return this.#periods;
  }

  offsetAt(seconds: number): number {
    if (seconds >= PERIODS_END) return this.#lookUp(seconds);
    return this.periods.findLast(({ at }) => at <= seconds)?.offset ?? 0;
  }

  /**
   * The offset that turns a reading of the local clock into an instant. A repeated reading means
   * its first time, and a skipped one means what it would have without the change.
   */
  offsetOfLocal(local: number): number {
    const before = this.offsetAt(local - SECONDS_PER_DAY);
    const after = this.offsetAt(local + SECONDS_PER_DAY);
    const holds = (offset: number) => this.offsetAt(local - offset) === offset;
    return holds(before) || !holds(after) ? before : after;
  }
}

export const UTC = new TimeZone("UTC", () => 0, [{ at: -Infinity, offset: 0 }]);

/** Holds valid names only, of which there are some 600. */
const zones = new Map([["utc", UTC]]);

/** The zone with this IANA name, if there is one. */
export function timeZoneNamed(name: string): TimeZone | undefined {
  if (!ZONE_NAME.test(name)) return undefined;
  const key = name.toLowerCase();
  const zone = zones.get(key) ?? loadZone(name);
  if (zone) zones.set(key, zone);
  return zone;
}

function loadZone(timeZone: string): TimeZone | undefined {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en-US", {
      timeZone,
      timeZoneName: "longOffset",
      hour: "numeric",
    });
  } catch {
    return undefined;
  }
  return new TimeZone(format.resolvedOptions().timeZone, (instant) => {
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      OFFSET.exec(format.format(instant * 1000)) ?? [];
    const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
    return sign === "-" ? -size : size;
  });
}

function findPeriods(lookUp: (seconds: number) => number): Period[] {
  let current: Period = { at: -Infinity, offset: lookUp(FIRST_CHANGE) };
  const periods = [current];
  for (let from = FIRST_CHANGE; from < PERIODS_END; ) {
    let to = from + (from < FIRST_SEASONAL_CHANGE ? EARLY_STEP : STEP);
    if (lookUp(to) !== current.offset) {
      while (to - from > 1) {
        const middle = Math.floor((from + to) / 2);
        if (lookUp(middle) === current.offset) from = middle;
        else to = middle;
      }
      current = { at: to, offset: lookUp(to) };
      periods.push(current);
    }
    from = to;
  }
  return periods;
}
