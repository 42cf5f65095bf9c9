export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function percentile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))] ?? Number.NaN;
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}

/** Rounds to three significant digits, for printing. */
export function figure(value: number): number {
  return Number(value.toPrecision(3));
}
