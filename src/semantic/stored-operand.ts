import type { FilterOperator } from "../access/authority.ts";
import { isInt64 } from "../values/integers.ts";
import type { Field } from "./dataset.ts";
import { type Decimal, toDouble, wholeNeighbours } from "./decimal.ts";
import type { FieldTest, Operand } from "./field-test.ts";
import { nanosecondsOf, secondsOf, sortableText } from "./instant.ts";
import { isEpochUnit, TICK_NS } from "./time-unit.ts";
import type { TimeZone } from "./time-zone.ts";

type Stored = bigint | number | string;

/**
 * A filter's value in its column's own unit, so that the column can be compared as it is. NULL if
 * no stored value can equal it.
 */
export function storedOperand({ field, op, zone }: FieldTest, operand: Operand): Stored | null {
  if (typeof operand === "string") return operand;
  if (typeof operand !== "bigint") {
    // A measure has been divided by the time that it is tested.
    const digits = operand.digits * (field.kind === "measure" ? 1n : field.divisor);
    return storedNumber({ digits, places: operand.places }, op, holdsIntegers(field));
  }
  const { timeUnit = "date_text" } = field;
  if (timeUnit === "calendar_date") return calendarText(operand, zone);
  if (!isEpochUnit(timeUnit)) return sortableText(operand);
  const places = String(TICK_NS[timeUnit]).length - 1;
  return storedNumber({ digits: operand, places }, op, holdsIntegers(field));
}

/** An instant as text that compares with a calendar date as it would with that day's start. */
export function calendarText(instant: bigint, zone: TimeZone): string {
  const seconds = secondsOf(instant);
  const local = sortableText(instant + nanosecondsOf(zone.offsetAt(seconds)));
  const justBefore = sortableText(instant - 1n + nanosecondsOf(zone.offsetAt(seconds - 1)));
  const date = local.slice(0, 10);
  // A day does not start at 00:00 where the clocks skip midnight.
  const startsDay = instant === nanosecondsOf(seconds) && !justBefore.startsWith(date);
  return startsDay ? date : local;
}

function holdsIntegers(field: Field): boolean {
  const isUnits = field.type === "timestamp" || (field.kind === "dimension" && field.divisor > 1n);
  return isUnits && field.location?.column.type === "INTEGER";
}

/** Between two integers, `x >= 1.5` is `x >= 2` and `x > 1.5` is `x > 1`, at any size. */
function storedNumber(number: Decimal, op: FilterOperator, integers: boolean): Stored | null {
  const { below, above } = wholeNeighbours(number);
  if (!isInt64(below) || !isInt64(above)) {
    // The double nearest to -2^63 - 1 is -2^63, which an integer can equal.
    const double = toDouble(number);
    return double === -(2 ** 63) ? double * (1 + Number.EPSILON) : double;
  }
  if (below === above) return below;
  if (!integers) return toDouble(number);
  if (op === "gte" || op === "lt") return above;
  return op === "gt" || op === "lte" ? below : null;
}
