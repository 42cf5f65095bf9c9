import type { Constant } from "../planner/plan.ts";
import type { SqlValue } from "../values/typed-value.ts";
import type { Field, Location } from "./dataset.ts";
import type { FieldTest } from "./field-test.ts";
import { nanosecondsOf, sortableText } from "./instant.ts";
import {
  among,
  compare,
  computed,
  hasText,
  joinedBy,
  like,
  notAmong,
  nullness,
  type Predicate,
  type Subject,
} from "./predicate.ts";
import { calendarText, storedOperand } from "./stored-operand.ts";
import { SECONDS_PER_DAY } from "./time-zone.ts";
import { columnSql, isDateOnlySql, valueSql } from "./value-sql.ts";

/** Adds a parameter, and returns its placeholder. */
export type Bind = (value: SqlValue) => Constant;

const COMPARISONS = { eq: "=", ne: "<>", lt: "<", lte: "<=", gt: ">", gte: ">=" } as const;

/** No offset is this large, so date text is never further than this from its instant. */
const OFFSET_BOUND = nanosecondsOf(16 * 3600);
const DAY = nanosecondsOf(SECONDS_PER_DAY);

/** Whether a caller's filter keeps NULL: "not red" includes no colour. A row policy's never does. */
export function isNegative({ op }: FieldTest): boolean {
  return op === "ne" || op === "not_in";
}

/** A caller's filter. */
export function compileFilter(test: FieldTest, bind: Bind): Predicate {
  const predicate = compileTest(test, bind);
  if (!isNegative(test) || test.unsatisfiable) return predicate;
  return joinedBy("or", [predicate, nullness(subjectOf(test.field), "null")]);
}

/** A test as SQL means it: NULL passes nothing but `is_null`. */
export function compileTest(test: FieldTest, bind: Bind): Predicate {
  const { field, op, operands } = test;
  const subject = subjectOf(field);
  if (test.unsatisfiable) {
    return compare(field.kind === "dimension" ? bare(field.location) : subject, "=", bind(null));
  }
  if (op === "is_null") return nullness(subject, "null");
  if (op === "not_null") return nullness(subject, "not_null");
  if (op === "contains" || op === "starts_with") {
    return findText(subject, op, String(operands[0]), bind);
  }
  if (field.timeUnit === "date_text") return compareDateText(test, subject, bind);
  const values = operands.map((operand) => storedOperand(test, operand));
  return compareValues(test, subject, values, bind);
}

function subjectOf(field: Field): Subject {
  const sql = valueSql(field);
  const isBare = field.kind === "dimension" && sql === columnSql(field.location);
  return isBare ? bare(field.location) : { sql };
}

function bare(location: Location): Subject {
  return { sql: columnSql(location), column: location.column.name };
}

function compareValues(test: FieldTest, subject: Subject, values: SqlValue[], bind: Bind) {
  const { op } = test;
  const given = isNegative(test) ? values.filter((value) => value !== null) : values;
  const operands = given.map(bind);
  const [operand] = operands;
  if (operand === undefined) return nullness(subject, "not_null");
  if (op === "in") return among(subject, operands);
  if (op === "not_in") return notAmong(subject, operands);
  return compare(subject, COMPARISONS[op as keyof typeof COMPARISONS], operand);
}

/** `LIKE` ignores case and reads `%` and `_`, so it only lets an index serve, and `instr` decides. */
function findText(subject: Subject, op: "contains" | "starts_with", text: string, bind: Bind) {
  const exact = hasText(subject, op, bind(text));
  // Each further % would multiply the time that a match can take.
  const pattern = `${op === "contains" ? "%" : ""}${text.replaceAll("%", "_")}%`;
  return joinedBy("and", [like(subject, bind(pattern)), exact]);
}

/** Date text can only be judged once it is normalised, but its first ten characters bound it. */
function compareDateText(test: FieldTest, subject: Subject, bind: Bind): Predicate {
  const { field, op, zone } = test;
  const instants = test.operands.filter((each) => typeof each === "bigint");
  const against = (text: (instant: bigint) => string) =>
    compareValues(test, subject, instants.map(text), bind).sql;
  const asDate = against((instant) => calendarText(instant, zone));
  const stored = field.kind === "dimension" ? bare(field.location) : subject;
  const exact = computed(`iif(${isDateOnlySql(stored.sql)}, ${asDate}, ${against(sortableText)})`);
  if (field.kind === "measure" || isNegative(test)) return exact;

  const inOrder = instants.toSorted((a, b) => Number(a - b));
  const [earliest = 0n, latest = 0n] = [inOrder[0], inOrder.at(-1)];
  const dayOf = (instant: bigint) => bind(sortableText(instant).slice(0, 10));
  const [from, until] = [earliest - OFFSET_BOUND, latest + OFFSET_BOUND + DAY];
  if (op === "eq" || op === "in") {
    const bounds = [compare(stored, ">=", dayOf(from)), compare(stored, "<", dayOf(until))];
    return joinedBy("and", [...bounds, exact]);
  }
  const isAfter = op === "gt" || op === "gte";
  const side = isAfter ? ">=" : "<";
  const possible = compare(stored, side, dayOf(isAfter ? from : until));
  const certain = compare(stored, side, dayOf(isAfter ? until : from));
  // Far from the edge, a row needs only to be a date at all.
  const quick = `${certain.sql} AND unixepoch(${stored.sql}) IS NOT NULL`;
  return joinedBy("and", [possible, computed(`(${quick} OR ${exact.sql})`)]);
}
