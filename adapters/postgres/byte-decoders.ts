import type { ByteBatch } from "./byte-batch.ts";
import { dateText, END_OF_ORDINARY_DAYS, FIRST_ORDINARY_DAY, timestampText } from "./calendar.ts";

/** Appends the snapshot's bytes for the value in `size` bytes at `at`, in PostgreSQL's binary format. */
export type ByteDecoder = (view: DataView, at: number, size: number, batch: ByteBatch) => void;

/** No string is made on the way, except for a date that is unusual or has not been seen lately. */
export const BYTE_DECODERS = {
  text: verbatim,
  bytea: verbatim,
  uuid,
  date,
  timestamp,
} satisfies Record<string, ByteDecoder>;

/** Below this size, a loop is quicker than making a view to copy from. */
const SHORT_BYTES = 48;

function verbatim(view: DataView, at: number, size: number, batch: ByteBatch): void {
  const start = batch.reserve(size);
  if (size > SHORT_BYTES) {
    batch.bytes.set(new Uint8Array(view.buffer, view.byteOffset + at, size), start);
    return;
  }
  const out = batch.view;
  let done = 0;
  for (; done + 4 <= size; done += 4) out.setInt32(start + done, view.getInt32(at + done));
  for (; done < size; done++) out.setUint8(start + done, view.getUint8(at + done));
}

const codeOf = (character: string) => character.charCodeAt(0);
const ZERO = codeOf("0");
const HYPHEN = codeOf("-");
const SPACE = codeOf(" ");
const COLON = codeOf(":");
const POINT = codeOf(".");

/** The two characters of each two-digit number, to be written at once. */
function digitPairs(radix: number): Uint16Array {
  const digit = (value: number) => codeOf(value.toString(radix));
  return Uint16Array.from(
    { length: radix * radix },
    (_, value) => (digit(Math.floor(value / radix)) << 8) | digit(value % radix),
  );
}

const HEX_PAIRS = digitPairs(16);
const DECIMAL_PAIRS = digitPairs(10);

function uuid(view: DataView, at: number, _size: number, batch: ByteBatch): void {
  let next = batch.reserve(36);
  const out = batch.view;
  for (let index = 0; index < 16; index += 2) {
    if (index >= 4 && index <= 10) out.setUint8(next++, HYPHEN);
    const two = view.getUint16(at + index);
    out.setInt32(next, ((HEX_PAIRS[two >> 8] ?? 0) << 16) | (HEX_PAIRS[two & 255] ?? 0));
    next += 4;
  }
}

const INT32_MAX = 2 ** 31 - 1;
const INT32_MIN = -(2 ** 31);

function date(view: DataView, at: number, _size: number, batch: ByteBatch): void {
  const days = view.getInt32(at);
  if (isOrdinary(days)) appendOrdinaryDate(days, batch);
  else appendAscii(infinity(days) ?? dateText(days), batch);
}

function timestamp(view: DataView, at: number, _size: number, batch: ByteBatch): void {
  // Splits 64 bits of microseconds without a BigInt: 2^32 µs are 4,294 s and 967,296 µs.
  const high = view.getInt32(at);
  const spare = high * 967_296 + view.getUint32(at + 4);
  const carried = Math.floor(spare / 1e6);
  const micros = (spare - carried * 1e6) | 0;
  const seconds = high * 4294 + carried;
  const days = Math.floor(seconds / 86_400);
  const clock = (seconds - days * 86_400) | 0;
  if (isOrdinary(days)) {
    appendOrdinaryDate(days, batch);
    appendTime(clock, micros, batch);
  } else {
    appendAscii(infinity(high) ?? timestampText(days, clock * 1e6 + micros), batch);
  }
}

function isOrdinary(days: number): boolean {
  return days >= FIRST_ORDINARY_DAY && days < END_OF_ORDINARY_DAYS;
}

/** The infinities are the largest and smallest values, and so can be told by their first 32 bits. */
function infinity(high: number): string | undefined {
  if (high === INT32_MAX) return "infinity";
  return high === INT32_MIN ? "-infinity" : undefined;
}

function appendAscii(text: string, batch: ByteBatch): void {
  const start = batch.reserve(text.length);
  batch.bytes.set(Array.from(text, codeOf), start);
}

// The dates of a column lie within decades, so a table of recent days answers nearly every call.
const RECENT_DAYS = 2 ** 15;
const DATE_BYTES = 10;
const recentDays = new Int32Array(RECENT_DAYS).fill(INT32_MAX);
const recentDates = new Uint8Array(RECENT_DAYS * DATE_BYTES);
const recentView = new DataView(recentDates.buffer);

function appendOrdinaryDate(days: number, batch: ByteBatch): void {
  const slot = days & (RECENT_DAYS - 1);
  const from = slot * DATE_BYTES;
  if (recentDays[slot] !== days) {
    recentDays[slot] = days;
    recentDates.set(Array.from(dateText(days), codeOf), from);
  }
  verbatim(recentView, from, DATE_BYTES, batch);
}

function appendTime(seconds: number, micros: number, batch: ByteBatch): void {
  const start = batch.reserve(micros === 0 ? 9 : 16);
  const out = batch.view;
  out.setUint8(start, SPACE);
  putTwoDigits(out, start + 1, (seconds / 3600) | 0);
  out.setUint8(start + 3, COLON);
  putTwoDigits(out, start + 4, ((seconds / 60) | 0) % 60);
  out.setUint8(start + 6, COLON);
  putTwoDigits(out, start + 7, seconds % 60);
  if (micros === 0) return;
  out.setUint8(start + 9, POINT);
  putTwoDigits(out, start + 10, (micros / 10_000) | 0);
  putTwoDigits(out, start + 12, ((micros / 100) | 0) % 100);
  putTwoDigits(out, start + 14, micros % 100);
  while (out.getUint8(batch.length - 1) === ZERO) batch.length--;
}

function putTwoDigits(out: DataView, at: number, value: number): void {
  out.setUint16(at, DECIMAL_PAIRS[value] ?? 0);
}
