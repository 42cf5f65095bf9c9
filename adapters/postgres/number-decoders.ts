/** Reads a number at `at` in PostgreSQL's binary format. NaN is NULL, as in SQLite. */
export type NumberDecoder = (view: DataView, at: number) => number | bigint | null;

/**
 * An integer is a `number` where that is exact, which is quicker to make and to bind than a
 * `bigint`. The column's INTEGER affinity turns it back.
 */
export const NUMBER_DECODERS = {
  bool: (view, at) => view.getUint8(at),
  int2: (view, at) => view.getInt16(at),
  int4: (view, at) => view.getInt32(at),
  int8,
  float4: (view, at) => unlessNaN(view.getFloat32(at)),
  float8: (view, at) => unlessNaN(view.getFloat64(at)),
  wholeNumeric,
  numeric,
} satisfies Record<string, NumberDecoder>;

function int8(view: DataView, at: number): number | bigint {
  const value = view.getInt32(at) * 2 ** 32 + view.getUint32(at + 4);
  return Number.isSafeInteger(value) ? value : view.getBigInt64(at);
}

function unlessNaN(value: number): number | null {
  return Number.isNaN(value) ? null : value;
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
