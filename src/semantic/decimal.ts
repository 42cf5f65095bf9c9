/** The exact number `digits / 10 ** places`. */
export interface Decimal {
  readonly digits: bigint;
  readonly places: number;
}

const DECIMAL = /^([+-]?)(\d{0,40})(?:\.(\d{1,40}))?(?:e([+-]?\d{1,3}))?$/i;

export function parseDecimal(text: string): Decimal | undefined {
  const [, sign, whole = "", fraction = "", exponent = 0] = DECIMAL.exec(text) ?? [];
  if (whole + fraction === "") return undefined;
  const digits = BigInt(`${sign}${whole}${fraction}`);
  const places = fraction.length - Number(exponent);
  return places < 0 ? { digits: digits * 10n ** BigInt(-places), places: 0 } : { digits, places };
}

/** The double nearest to it. */
export function toDouble({ digits, places }: Decimal): number {
  return Number(`${digits}e-${places}`);
}

/** The whole numbers on either side of it, which are equal if it is one. */
export function wholeNeighbours({ digits, places }: Decimal): { below: bigint; above: bigint } {
  const scale = 10n ** BigInt(places);
  return { below: floorDivide(digits, scale), above: -floorDivide(-digits, scale) };
}

/** Division by a positive number that rounds down, where `/` rounds towards zero. */
export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  return dividend / divisor - (dividend % divisor < 0n ? 1n : 0n);
}
