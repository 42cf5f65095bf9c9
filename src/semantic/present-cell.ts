import { type TypedValue, toTypedValue } from "../values/typed-value.ts";
import { formatHour } from "./grain.ts";
import { FIRST_SECOND, formatInstant, LAST_SECOND, parseInstant, secondsOf } from "./instant.ts";
import type { Term } from "./question.ts";
import { isEpochUnit, TICK_NS, type TimeUnit } from "./time-unit.ts";
import { type TimeZone, UTC } from "./time-zone.ts";

type Present = (cell: TypedValue) => TypedValue;

/**
 * What turns a column's cells from their stored unit into the caller's, if anything has to. Doing
 * it here costs one conversion for each result row, and none for each source row.
 */
export function presenterOf({ field, grain }: Term, zone: TimeZone): Present | undefined {
  const { timeUnit, divisor } = field;
  if (grain === "hour") {
    return (cell) =>
      cell.type === "integer" ? toTypedValue(formatHour(BigInt(cell.value))) : cell;
  }
  if (timeUnit && !grain) {
    return (cell) => {
      const instant = instantOf(cell, timeUnit);
      const seconds = instant === undefined ? Number.NaN : secondsOf(instant);
      if (instant === undefined || seconds < FIRST_SECOND || seconds > LAST_SECOND) return cell;
      return toTypedValue(formatInstant(instant, zone.offsetAt(seconds)));
    };
  }
  if (field.kind === "dimension" && field.type === "real" && divisor > 1n) {
    return (cell) => (isNumber(cell) ? toTypedValue(Number(cell.value) / Number(divisor)) : cell);
  }
  return undefined;
}

function isNumber(cell: TypedValue): boolean {
  return cell.type === "integer" || cell.type === "real";
}

/** Undefined for a calendar date, which is shown as it is. */
function instantOf(cell: TypedValue, unit: TimeUnit): bigint | undefined {
  if (!isEpochUnit(unit)) {
    const hasTime = cell.type === "text" && cell.value.length > "YYYY-MM-DD".length;
    return hasTime ? parseInstant(cell.value, UTC) : undefined;
  }
  if (cell.type === "integer") return BigInt(cell.value) * TICK_NS[unit];
  if (cell.type !== "real") return undefined;
  // A double holds today's time to a little better than a microsecond.
  const whole = Math.floor(cell.value);
  const microseconds = Math.round(((cell.value - whole) * Number(TICK_NS[unit])) / 1000);
  return BigInt(whole) * TICK_NS[unit] + BigInt(microseconds) * 1000n;
}
