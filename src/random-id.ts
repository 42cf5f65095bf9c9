import { NS_PER_MS } from "./clock.ts";

const ID_BYTES = 16;
const TIME_DIGITS = 12;
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

// A call needs several identifiers, and one large draw costs about as much as one small draw.
const pool = new Uint8Array(ID_BYTES * 256);
let used = pool.length;

/** 128 random bits as 32 hexadecimal characters. For identifiers, not for secrets. */
export function randomId(): string {
  if (used === pool.length) {
    crypto.getRandomValues(pool);
    used = 0;
  }
  let id = "";
  for (const byte of pool.subarray(used, used + ID_BYTES)) id += HEX[byte];
  used += ID_BYTES;
  return id;
}

/** Like {@link randomId}, but it starts with the millisecond of `ns`, and 80 bits are random. */
export function timeOrderedId(ns: bigint): string {
  return (ns / NS_PER_MS).toString(16).padStart(TIME_DIGITS, "0") + randomId().slice(TIME_DIGITS);
}

/** The start of the millisecond in a {@link timeOrderedId}. Undefined for text of another form. */
export function timeOfId(id: string): bigint | undefined {
  return /^[0-9a-f]{32}$/.test(id)
    ? BigInt(`0x${id.slice(0, TIME_DIGITS)}`) * NS_PER_MS
    : undefined;
}
