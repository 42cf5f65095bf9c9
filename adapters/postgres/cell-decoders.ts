import type { SqlValue } from "../../src/values/typed-value.ts";
import { dateText, END_OF_ORDINARY_DAYS, FIRST_ORDINARY_DAY, timestampText } from "./calendar.ts";

/** Reads the value that lies in `size` bytes at `at`, in PostgreSQL's binary format. */
export type CellDecoder = (view: DataView, at: number, size: number) => SqlValue;

/** The binary formats that Weir reads. The server converts every other type to one of them. */
export const CELL_DECODERS = {
  bool: (view, at) => (view.getUint8(at) === 0 ? 0n : 1n),
  int2: (view, at) => BigInt(view.getInt16(at)),
  int4: (view, at) => BigInt(view.getInt32(at)),
  int8: (view, at) => view.getBigInt64(at),
  float4: (view, at) => unlessNaN(view.getFloat32(at)),
  float8: (view, at) => unlessNaN(view.getFloat64(at)),
  wholeNumeric,
  numeric,
  date,
  timestamp,
  uuid,
  text,
  // A copy, because the cell outlives the buffer that it arrived in.
  bytea: (view, at, size) => bytesOf(view, at, size).slice(),
} satisfies Record<string, CellDecoder>;

export type WireFormat = keyof typeof CELL_DECODERS;

function unlessNaN(value: number): number | null {
  return Number.isNaN(value) ? null : value;
}

function bytesOf(view: DataView, at: number, size: number): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset + at, size);
}

// A numeric is a digit count, the first digit's weight, a sign, a scale, then base-10,000 digits.
const NUMERIC_SIGN = { negative: 0x4000, nan: 0xc000, infinity: 0xd000, minusInfinity: 0xf000 };
const EXACT_POWERS = [1, 1e4, 1e8, 1e12, 1e16, 1e20];

function wholeNumeric(view: DataView, at: number): bigint | null {
  const sign = view.getUint16(at + 4);
  if (sign === NUMERIC_SIGN.nan) return null;
  const count = view.getUint16(at);
  let value = 0n;
  for (let index = 0; index <= view.getInt16(at + 2); index++) {
    value = value * 10_000n + BigInt(index < count ? view.getUint16(at + 8 + 2 * index) : 0);
  }
  return sign === NUMERIC_SIGN.negative ? -value : value;
}

function numeric(view: DataView, at: number): number | null {
  const sign = view.getUint16(at + 4);
  if (sign === NUMERIC_SIGN.nan) return null;
  if (sign === NUMERIC_SIGN.infinity) return Infinity;
  if (sign === NUMERIC_SIGN.minusInfinity) return -Infinity;
  const count = view.getUint16(at);
  const exponent = view.getInt16(at + 2) - count + 1;
  let digits = 0;
  for (let index = 0; index < count; index++) {
    digits = digits * 10_000 + view.getUint16(at + 8 + 2 * index);
  }
  const power = EXACT_POWERS[Math.abs(exponent)];
  let value: number;
  if (power !== undefined && digits <= Number.MAX_SAFE_INTEGER) {
    // Both operands are exact, so the one rounding gives the nearest double.
    value = exponent < 0 ? digits / power : digits * power;
  } else {
    let decimal = "0";
    for (let index = 0; index < count; index++) {
      decimal += String(view.getUint16(at + 8 + 2 * index)).padStart(4, "0");
    }
    value = Number(`${decimal}e${4 * exponent}`);
  }
  return sign === NUMERIC_SIGN.negative ? -value : value;
}

// Short strings are built from character codes. That is several times faster than a TextDecoder or
// concatenation, and gives the flat strings that the driver binds fastest.
const LONGEST_SHORT_TEXT = 40;
const CODES_OF_LENGTH = Array.from({ length: LONGEST_SHORT_TEXT + 1 }, (_, length) =>
  Array.from({ length }, () => 0),
);
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function text(view: DataView, at: number, size: number): string {
  const codes = CODES_OF_LENGTH[size];
  if (codes) {
    let bits = 0;
    for (let index = 0; index < size; index++) {
      const code = view.getUint8(at + index);
      codes[index] = code;
      bits |= code;
    }
    if (bits < 0x80) return String.fromCharCode(...codes);
  }
  return utf8.decode(bytesOf(view, at, size));
}

const codesOf = (template: string) => Array.from(template, (letter) => letter.charCodeAt(0));
const UUID_CODES = codesOf("00000000-0000-0000-0000-000000000000");
const UUID_PLACES = [0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34];
const HEX = "0123456789abcdef";

function uuid(view: DataView, at: number): string {
  let next = at;
  for (const place of UUID_PLACES) {
    const byte = view.getUint8(next++);
    UUID_CODES[place] = HEX.charCodeAt(byte >> 4);
    UUID_CODES[place + 1] = HEX.charCodeAt(byte & 15);
  }
  return String.fromCharCode(...UUID_CODES);
}

// The dates of one column cluster, so a small table of recent days answers nearly every call.
const RECENT_DAYS = 4096;
const recentDays = new Float64Array(RECENT_DAYS).fill(Number.NaN);
const recentDates = Array.from({ length: RECENT_DAYS }, () => "");

function recentDate(days: number): string {
  const slot = days & (RECENT_DAYS - 1);
  if (recentDays[slot] !== days) {
    recentDays[slot] = days;
    recentDates[slot] = String.fromCharCode(...codesOf(dateText(days)));
  }
  return recentDates[slot] ?? "";
}

const INT32_MAX = 2 ** 31 - 1;
const INT32_MIN = -(2 ** 31);

function date(view: DataView, at: number): string {
  const days = view.getInt32(at);
  if (days === INT32_MAX) return "infinity";
  return days === INT32_MIN ? "-infinity" : recentDate(days);
}

const TIMESTAMP_CODES = codesOf("0000-00-00 00:00:00");
const FRACTIONAL_CODES = codesOf("0000-00-00 00:00:00.000000");

function timestamp(view: DataView, at: number): string {
  const high = view.getInt32(at);
  if (high === INT32_MAX) return "infinity";
  if (high === INT32_MIN) return "-infinity";
  // Splits 64 bits of microseconds without a BigInt: 2^32 µs are 4,294 s and 967,296 µs.
  const spare = high * 967_296 + view.getUint32(at + 4);
  const carried = Math.floor(spare / 1e6);
  const micros = spare - carried * 1e6;
  const seconds = high * 4294 + carried;
  const days = Math.floor(seconds / 86_400);
  const clock = seconds - days * 86_400;
  if (days < FIRST_ORDINARY_DAY || days >= END_OF_ORDINARY_DAYS) {
    return timestampText(days, clock * 1e6 + micros);
  }

  const codes = micros === 0 ? TIMESTAMP_CODES : FRACTIONAL_CODES;
  const day = recentDate(days);
  for (let index = 0; index < 10; index++) codes[index] = day.charCodeAt(index);
  putTwoDigits(codes, 11, (clock / 3600) | 0);
  putTwoDigits(codes, 14, ((clock / 60) | 0) % 60);
  putTwoDigits(codes, 17, (clock | 0) % 60);
  if (micros === 0) return String.fromCharCode(...codes);
  putTwoDigits(codes, 20, (micros / 10_000) | 0);
  putTwoDigits(codes, 22, ((micros / 100) | 0) % 100);
  putTwoDigits(codes, 24, (micros | 0) % 100);
  let length = codes.length;
  while (codes[length - 1] === ZERO) length--;
  return String.fromCharCode(...codes).slice(0, length);
}

const ZERO = 0x30;

function putTwoDigits(codes: number[], place: number, value: number): void {
  codes[place] = ZERO + ((value / 10) | 0);
  codes[place + 1] = ZERO + (value % 10);
}
