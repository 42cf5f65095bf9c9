/** `Math.min` for integers, which it does not accept. */
export function least(a: bigint, b: bigint): bigint {
  return a - b < 0n ? a : b;
}

/** `Math.max` for integers. */
export function greatest(a: bigint, b: bigint): bigint {
  return a - b > 0n ? a : b;
}
