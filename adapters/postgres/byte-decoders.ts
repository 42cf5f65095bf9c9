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
  const { bytes } = batch;
  if (size > SHORT_BYTES) bytes.set(new Uint8Array(view.buffer, view.byteOffset + at, size), start);
  else for (let index = 0; index < size; index++) bytes[start + index] = view.getUint8(at + index);
}

const codeOf = (character: string) => character.charCodeAt(0);
const ZERO = codeOf("0");
const HYPHEN = codeOf("-");
const SPACE = codeOf(" ");
const COLON = codeOf(":");
const POINT = codeOf(".");
const HEX = "0123456789abcdef";

function uuid(view: DataView, at: number, _size: number, batch: ByteBatch): void {
  let next = batch.reserve(36);
  const { bytes } = batch;
  for (let index = 0; index < 16; index++) {
    if (index >= 4 && index <= 10 && index % 2 === 0) bytes[next++] = HYPHEN;
    const byte = view.getUint8(at + index);
    bytes[next++] = HEX.charCodeAt(byte >> 4);
    bytes[next++] = HEX.charCodeAt(byte & 15);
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

function appendOrdinaryDate(days: number, batch: ByteBatch): void {
  const slot = days & (RECENT_DAYS - 1);
  const from = slot * DATE_BYTES;
  if (recentDays[slot] !== days) {
    recentDays[slot] = days;
    recentDates.set(Array.from(dateText(days), codeOf), from);
  }
  const start = batch.reserve(DATE_BYTES);
  const { bytes } = batch;
  for (let index = 0; index < DATE_BYTES; index++) {
    bytes[start + index] = recentDates[from + index] ?? 0;
  }
}

function appendTime(seconds: number, micros: number, batch: ByteBatch): void {
  const start = batch.reserve(micros === 0 ? 9 : 16);
  const { bytes } = batch;
  bytes[start] = SPACE;
  putTwoDigits(bytes, start + 1, (seconds / 3600) | 0);
  bytes[start + 3] = COLON;
  putTwoDigits(bytes, start + 4, ((seconds / 60) | 0) % 60);
  bytes[start + 6] = COLON;
  putTwoDigits(bytes, start + 7, seconds % 60);
  if (micros === 0) return;
  bytes[start + 9] = POINT;
  putTwoDigits(bytes, start + 10, (micros / 10_000) | 0);
  putTwoDigits(bytes, start + 12, ((micros / 100) | 0) % 100);
  putTwoDigits(bytes, start + 14, micros % 100);
  while (bytes[batch.length - 1] === ZERO) batch.length--;
}

function putTwoDigits(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = ZERO + ((value / 10) | 0);
  bytes[at + 1] = ZERO + (value % 10);
}
