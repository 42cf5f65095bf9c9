import { NS_PER_SECOND } from "../clock.ts";
import { floorDivide } from "./decimal.ts";
import { SECONDS_PER_DAY, type TimeZone } from "./time-zone.ts";

const TIMESTAMP =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:\.(\d{1,9})\d*)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const RELATIVE = /^now(?:([+-]\d{1,5})([mhdw]))?$/;
const STEP_SECONDS: Record<string, number> = {
  m: 60,
  h: 3600,
  d: SECONDS_PER_DAY,
  w: 7 * SECONDS_PER_DAY,
};

/** The instants that have a four-digit year, in Unix seconds. */
export const FIRST_SECOND = -62_167_219_200;
export const LAST_SECOND = 253_402_300_799;

export const secondsOf = (ns: bigint) => Number(floorDivide(ns, NS_PER_SECOND));
export const nanosecondsOf = (seconds: number) => BigInt(seconds) * NS_PER_SECOND;

/** Reads ISO 8601 text as Unix nanoseconds. Without an offset, it is local time in `zone`. */
export function parseInstant(text: string, zone: TimeZone): bigint | undefined {
  const [, date, time = "00:00", second = "00", fraction = "", suffix] = TIMESTAMP.exec(text) ?? [];
  const reading = `${date}T${time}:${second}`;
  const local = Date.parse(`${reading}Z`) / 1000;
  // Date.parse turns 30 February into a day of March.
  if (Number.isNaN(local) || clockReading(local) !== reading) return undefined;
  const offset = suffix === undefined ? zone.offsetOfLocal(local) : parseOffset(suffix);
  if (offset === undefined) return undefined;
  return nanosecondsOf(local - offset) + BigInt(fraction.padEnd(9, "0"));
}

/** Reads `now`, or a distance from it such as `now-30d`. */
export function parseRelative(text: string, now: bigint): bigint | undefined {
  const match = RELATIVE.exec(text);
  if (!match) return undefined;
  const [, count = 0, step = ""] = match;
  return now + nanosecondsOf(Number(count) * (STEP_SECONDS[step] ?? 0));
}

/** RFC 3339, with no more of a fraction than it needs. */
export function formatInstant(ns: bigint, offset: number): string {
  return `${clockReading(secondsOf(ns) + offset)}${fractionOf(ns)}${formatOffset(offset)}`;
}

/** `YYYY-MM-DD HH:MM:SS[.fraction]`, which sorts as time does. Beyond the years 0 to 9999 it saturates. */
export function sortableText(ns: bigint): string {
  const seconds = secondsOf(ns);
  if (seconds < FIRST_SECOND) return "0000-00-00";
  if (seconds > LAST_SECOND) return "9999-99-99";
  return `${clockReading(seconds).replace("T", " ")}${fractionOf(ns)}`;
}

function clockReading(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(0, -".000Z".length);
}

function fractionOf(ns: bigint): string {
  const digits = String(ns - nanosecondsOf(secondsOf(ns))).padStart(9, "0");
  return `.${digits}`.replace(/\.?0*$/, "");
}

function parseOffset(suffix: string): number | undefined {
  const digits = suffix.slice(1).replace(":", "");
  const [hours, minutes] = [Number(digits.slice(0, 2)), Number(digits.slice(2))];
  if (hours > 23 || minutes > 59) return undefined;
  return (suffix.startsWith("-") ? -1 : 1) * (hours * 3600 + minutes * 60);
}

function formatOffset(offset: number): string {
  if (offset === 0) return "Z";
  const size = clockReading(Math.abs(offset)).slice("1970-01-01T".length);
  return `${offset < 0 ? "-" : "+"}${size.replace(/:00$/, "")}`;
}
