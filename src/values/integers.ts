/** The range of a SQLite INTEGER, and of a PostgreSQL BIGINT. */
export const MIN_INT64 = -(2n ** 63n);
export const MAX_INT64 = 2n ** 63n - 1n;

export function isInt64(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

/** `Math.min` for integers, which it does not accept. */
export function least(a: bigint, b: bigint): bigint {
  return a - b < 0n ? a : b;
}

/** `Math.max` for integers. */
export function greatest(a: bigint, b: bigint): bigint {
  return a - b > 0n ? a : b;
}
