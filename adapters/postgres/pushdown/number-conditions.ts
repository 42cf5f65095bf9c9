import {
  anyOf,
  type ColumnConditions,
  type Cut,
  compareByCuts,
  FALSE,
  holds,
  inList,
} from "./column-conditions.ts";

export type NumberConditions = ColumnConditions<bigint | number>;

/** Stands for the infinities: no integer column reaches it. */
const BEYOND_INTEGERS = 2 ** 64;

/** Each `IN` value of a decimal column becomes a range of its own. */
const MAX_RANGES = 200;

export function booleanConditions(column: string): NumberConditions {
  const where = (passes: (value: number) => boolean) =>
    anyOf(passes(0) ? `NOT ${column}` : FALSE, passes(1) ? column : FALSE);
  return {
    compare: (op, operand) => where((value) => holds(op, value - Number(operand))),
    oneOf: (operands) => where((value) => operands.some((operand) => Number(operand) === value)),
  };
}

/** A real operand is rounded here, since comparing the column as a real would skip its index. */
export function integerConditions(column: string): NumberConditions {
  const round = (operand: bigint | number, toInteger: (real: number) => number) =>
    typeof operand === "bigint"
      ? operand
      : BigInt(toInteger(Math.max(-BEYOND_INTEGERS, Math.min(operand, BEYOND_INTEGERS))));
  const isWhole = (operand: bigint | number) =>
    typeof operand === "bigint" || Number.isInteger(operand);
  const cutBelow = (integer: bigint): Cut => ({
    after: `${column} >= ${integer}`,
    before: `${column} < ${integer}`,
  });
  return {
    compare: (op, operand) =>
      isWhole(operand)
        ? `${column} ${op} ${BigInt(operand)}`
        : compareByCuts(
            op,
            () => cutBelow(round(operand, Math.ceil)),
            () => cutBelow(round(operand, Math.floor) + 1n),
          ),
    oneOf: (operands) =>
      inList(
        column,
        operands.filter(isWhole).map((operand) => String(BigInt(operand))),
      ),
  };
}

/** A `float4` column is compared with a `float8`, and so is widened as it is in the snapshot. */
export function floatConditions(column: string): NumberConditions {
  const literal = (operand: bigint | number) => `'${Number(operand)}'::float8`;
  return {
    compare: (op, operand) =>
      isDouble(operand) ? `${column} ${op} ${literal(operand)}` : undefined,
    oneOf: (operands) => inList(column, operands.filter(isDouble).map(literal)),
  };
}

/**
 * Many decimals round to one double, so a comparison with a double is one with the exact midpoints
 * to its neighbours. Casting the column instead would skip its index, and fail on `1e400`.
 */
export function decimalConditions(column: string): NumberConditions {
  const cutBelow = (rank: bigint): Cut => {
    const midpoint = `'${midpointAbove(rank - 1n)}'::numeric`;
    // A tie rounds to the even one.
    return rank % 2n === 0n
      ? { after: `${column} >= ${midpoint}`, before: `${column} < ${midpoint}` }
      : { after: `${column} > ${midpoint}`, before: `${column} <= ${midpoint}` };
  };
  const compare: NumberConditions["compare"] = (op, operand) => {
    if (!isDouble(operand) || !Number.isFinite(Number(operand))) return undefined;
    const rank = rankOf(Number(operand));
    return compareByCuts(
      op,
      () => cutBelow(rank),
      () => cutBelow(rank + 1n),
    );
  };
  return {
    compare,
    oneOf(operands) {
      if (operands.length > MAX_RANGES) return undefined;
      const ranges = operands.map((operand) => compare("=", operand));
      return ranges.every((range) => range !== undefined) ? anyOf(...ranges) : undefined;
    },
  };
}

/** SQLite compares an integer with a real exactly, so an operand must not be rounded. */
function isDouble(operand: bigint | number): boolean {
  return typeof operand === "number" || BigInt(Number(operand)) === operand;
}

/** A double's place among all doubles, with 0 for either zero. */
function rankOf(value: number): bigint {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, Math.abs(value));
  return value < 0 ? -view.getBigInt64(0) : view.getBigInt64(0);
}

/** The number halfway between the doubles at `rank` and `rank + 1`, as exact decimal text. */
function midpointAbove(rank: bigint): string {
  if (rank < 0n) return `-${midpointAbove(-rank - 1n)}`;
  const field = rank >> 52n;
  const significand = BigInt.asUintN(52, rank) + (field > 0n ? 1n << 52n : 0n);
  const odd = 2n * significand + 1n;
  const power = (field > 0n ? field : 1n) - 1076n;
  if (power >= 0n) return String(odd << power);
  const digits = String(odd * 5n ** -power).padStart(Number(1n - power), "0");
  return `${digits.slice(0, Number(power))}.${digits.slice(Number(power))}`;
}
