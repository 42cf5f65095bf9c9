/** A measurement as the state store takes it: an integer, or NULL where nothing was measured. */
export function measured(value: number | null | undefined): bigint | null {
  return typeof value === "number" && Number.isFinite(value) ? BigInt(Math.round(value)) : null;
}
