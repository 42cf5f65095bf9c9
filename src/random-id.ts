import { NS_PER_MS } from "./clock.ts";
import { toHex } from "./values/hex.ts";

const ID_BYTES = 16;
const TIME_DIGITS = 12;

// A call needs several identifiers, and one large draw costs about as much as one small draw.
const pool = new Uint8Array(ID_BYTES * 256);
let used = pool.length;

/** 128 random bits as 32 hexadecimal characters. For identifiers, not for secrets. */
export function randomId(): string {
  if (used === pool.length) {
    crypto.getRandomValues(pool);
    used = 0;
  }
  const id = toHex(pool.subarray(used, used + ID_BYTES));
  used += ID_BYTES;
  return id;
}

/** Like {@link randomId}, but it starts with the millisecond of `ns`, and 80 bits are random. */
export function timeOrderedId(ns: bigint): string {
  return (ns / NS_PER_MS).toString(16).padStart(TIME_DIGITS, "0") + randomId().slice(TIME_DIGITS);
}

/** Whether `text` has the form of an identifier of either kind. */
export function isId(text: string): boolean {
  return /^[0-9a-f]{32}$/.test(text);
}

/** The start of the millisecond in a {@link timeOrderedId}. Undefined for text of another form. */
export function timeOfId(id: string): bigint | undefined {
  return isId(id) ? BigInt(`0x${id.slice(0, TIME_DIGITS)}`) * NS_PER_MS : undefined;
}
