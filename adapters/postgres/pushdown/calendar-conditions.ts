import {
  dateText,
  END_OF_ORDINARY_DAYS,
  FIRST_ORDINARY_DAY,
  MICROS_PER_DAY,
  timestampText,
} from "../calendar.ts";
import { allOf, anyOf, type Cut, compareByCuts, inList } from "./column-conditions.ts";
import type { TextConditions } from "./text-conditions.ts";

/** A pattern that any text with a certain start matches, where case cannot matter. */
const PREFIX_PATTERN = /^([\d :.-]*)%$/;

/** Whether a date or timestamp lies in the years 1 to 9999, where its text sorts as it does. */
export function ordinaryYears(column: string): { inside: string; outside: string } {
  const [first, end] = [FIRST_ORDINARY_DAY, END_OF_ORDINARY_DAYS].map(dateText);
  return {
    inside: allOf(`${column} >= '${first}'`, `${column} < '${end}'`),
    outside: anyOf(`${column} < '${first}'`, `${column} >= '${end}'`),
  };
}

/**
 * Conditions on a date or timestamp within {@link ordinaryYears}, in the column's own type so that
 * an index serves them. SQLite compares text, and an operand can be any text (`2026-01`, `2026-13`):
 * it is replaced by the first moment whose text is not below it. The time zone must be UTC.
 *
 *     at < '2026-01'   →   at < '2026-01-01 00:00:00'
 *     at <= '2026-01-31'   →   at < '2026-01-31 00:00:00'
 */
export function calendarConditions(
  column: string,
  kind: "date" | "timestamp",
  asText: TextConditions,
) {
  const firstText = kind === "date" ? firstDate : firstTimestamp;
  const cut = (reached: (text: string) => boolean): Cut => {
    const moment = firstText(reached);
    return { after: `${column} >= '${moment}'`, before: `${column} < '${moment}'` };
  };
  const isMoment = (operand: string) => firstText((text) => text >= operand) === operand;
  const conditions: TextConditions = {
    compare: (op, operand) =>
      compareByCuts(
        op,
        () => cut((text) => text >= operand),
        () => cut((text) => text > operand),
      ),
    oneOf: (operands) =>
      inList(
        column,
        operands.filter(isMoment).map((moment) => `'${moment}'`),
      ),
    find: asText.find,
    like(pattern) {
      const prefix = PREFIX_PATTERN.exec(pattern)?.[1];
      if (prefix === undefined) return asText.like(pattern);
      return allOf(cut((text) => text >= prefix).after, cut((text) => text > `${prefix}~`).before);
    },
  };
  return conditions;
}

function firstDate(reached: (text: string) => boolean): string {
  return dateText(
    search(FIRST_ORDINARY_DAY, END_OF_ORDINARY_DAYS, (day) => reached(dateText(day))),
  );
}

function firstTimestamp(reached: (text: string) => boolean): string {
  const day = search(FIRST_ORDINARY_DAY, END_OF_ORDINARY_DAYS, (candidate) =>
    reached(`${dateText(candidate)} 23:59:59.999999`),
  );
  const at = (micros: number) => timestampText(day, micros);
  if (day === END_OF_ORDINARY_DAYS || reached(at(0))) return at(0);
  return at(search(0, MICROS_PER_DAY, (micros) => reached(at(micros))));
}

/** The least integer from `low` for which a monotone test holds, or `end`. */
function search(low: number, end: number, reached: (candidate: number) => boolean): number {
  let [from, to] = [low, end];
  while (from < to) {
    const middle = Math.floor((from + to) / 2);
    if (reached(middle)) to = middle;
    else from = middle + 1;
  }
  return from;
}
