const ID_BYTES = 16;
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
