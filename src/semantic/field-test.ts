import type { FieldFilter, FilterOperator, Principal } from "../access/authority.ts";
import type { FieldType } from "../config/datasets.ts";
import type { Path } from "../errors.ts";
import type { Field } from "./dataset.ts";
import { type Decimal, parseDecimal, toDouble, wholeNeighbours } from "./decimal.ts";
import { findNamed } from "./find-named.ts";
import { parseInstant, parseRelative } from "./instant.ts";
import { Misfit } from "./misfit.ts";
import { MAX_ENTRIES, MAX_VALUES } from "./request.ts";
import type { TimeZone } from "./time-zone.ts";

const LONGEST_TEXT = 4096;
/** SQLite's text functions stop at a NUL, and a lone surrogate has no UTF-8. */
const NOT_TEXT = /[\0\p{Surrogate}]/u;

/** Text, an exact number, or an instant in Unix nanoseconds. */
export type Operand = string | Decimal | bigint;

/** A filter whose field has been found, and whose values have been read by that field's type. */
export interface FieldTest<F extends Field = Field> {
  readonly field: F;
  readonly op: FilterOperator;
  /** A caller's attribute that is empty is left out. */
  readonly operands: readonly Operand[];
  /** Whether no row can pass, because the test needs an attribute that the caller lacks. */
  readonly unsatisfiable: boolean;
  /** The zone in which a calendar date starts. */
  readonly zone: TimeZone;
  readonly filter: FieldFilter;
}

export interface TestContext {
  readonly fields: ReadonlyMap<string, Field>;
  readonly zone: TimeZone;
  readonly now: bigint;
  /** Set where an operator wrote the filter. In a caller's own, `$principal` is plain text. */
  readonly principal?: Pick<Principal, "email" | "subjectId" | "applicationId"> | undefined;
}

const PRINCIPAL_ATTRIBUTES = new Map([
  ["$principal.email", "email"],
  ["$principal.id", "subjectId"],
  ["$principal.application_id", "applicationId"],
] as const);

const BOOLEANS = new Map([
  ["true", 1n],
  ["1", 1n],
  ["false", 0n],
  ["0", 0n],
]);

const READERS: Record<
  FieldType,
  { read(text: string, context: TestContext): Operand | undefined; rule: string }
> = {
  text: {
    read: (text) => (text.length > LONGEST_TEXT || NOT_TEXT.test(text) ? undefined : text),
    rule: `Text is valid Unicode without NUL, of at most ${LONGEST_TEXT} characters.`,
  },
  integer: {
    read(text) {
      const number = readNumber(text);
      const whole = number && wholeNeighbours(number);
      return whole?.below === whole?.above ? number : undefined;
    },
    rule: 'The field takes a whole number, such as "42".',
  },
  real: { read: readNumber, rule: 'The field takes a number, such as "12.5".' },
  boolean: {
    read(text) {
      const digits = BOOLEANS.get(text.toLowerCase());
      return digits === undefined ? undefined : { digits, places: 0 };
    },
    rule: 'The field takes "true" or "false".',
  },
  timestamp: {
    read: (text, { zone, now }) => parseInstant(text, zone) ?? parseRelative(text, now),
    rule: 'The field takes a time such as "2026-01-31", "2026-01-31T09:30:00Z" or "now-30d".',
  },
};

/** The operators that mean something for a type. */
function operatorsOf(type: FieldType): readonly FilterOperator[] {
  const equality = ["eq", "ne", "in", "not_in", "is_null", "not_null"] as const;
  if (type === "boolean") return equality;
  const ordered = [...equality, "lt", "lte", "gt", "gte"] as const;
  return type === "text" ? [...ordered, "contains", "starts_with"] : ordered;
}

/** Checks a list of filters. Throws `Misfit`: one that cannot be applied is never dropped. */
export function resolveTests(filters: readonly FieldFilter[], context: TestContext, at: Path) {
  const values = filters.reduce((count, filter) => count + (filter.values?.length ?? 0), 0);
  if (filters.length > MAX_ENTRIES || values > MAX_VALUES) {
    throw new Misfit(at, `Use at most ${MAX_ENTRIES} filters, with ${MAX_VALUES} values in all.`);
  }
  return filters.map((filter, index) => resolveTest(filter, context, [...at, index]));
}

function resolveTest(filter: FieldFilter, context: TestContext, at: Path): FieldTest {
  const { op, values = [] } = filter;
  if (filter.field.includes(":")) {
    throw new Misfit([...at, "field"], "A filter takes no grain. Use gte and lt on the timestamp.");
  }
  const field = findNamed(context.fields, filter.field, "field", [...at, "field"]);
  const operators = operatorsOf(field.type);
  if (!operators.includes(op)) {
    throw new Misfit([...at, "op"], `${field.name} takes: ${operators.join(", ")}.`);
  }
  checkCount(op, values.length, [...at, "values"]);
  const operands = values.flatMap(
    (text, index) => readOperand(text, field, context, [...at, "values", index]) ?? [],
  );
  const unsatisfiable = op === "in" ? operands.length === 0 : operands.length < values.length;
  return { field, op, operands, unsatisfiable, zone: context.zone, filter };
}

/** Whether a test's meaning moves with the time of the call. */
export function readsClock({ field, filter: { values = [] } }: FieldTest): boolean {
  return field.type === "timestamp" && values.some((text) => parseRelative(text, 0n) !== undefined);
}

function checkCount(op: FilterOperator, count: number, at: Path): void {
  if (op === "is_null" || op === "not_null") {
    if (count > 0) throw new Misfit(at, `${op} takes no values.`);
  } else if (op === "in" || op === "not_in") {
    if (count === 0) throw new Misfit(at, `${op} takes at least one value.`);
  } else if (count !== 1) {
    throw new Misfit(at, `${op} takes exactly one value.`);
  }
}

function readOperand(text: string, field: Field, context: TestContext, at: Path) {
  if (context.principal && text.startsWith("$principal")) {
    const attribute = findNamed(PRINCIPAL_ATTRIBUTES, text, "attribute", at);
    if (field.type !== "text") throw new Misfit(at, `${text} needs a text field.`);
    return context.principal[attribute] || undefined;
  }
  const { read, rule } = READERS[field.type];
  const operand = read(text, context);
  if (operand === undefined) throw new Misfit(at, rule);
  return operand;
}

function readNumber(text: string): Decimal | undefined {
  const number = parseDecimal(text);
  return number && Math.abs(toDouble(number)) < 1e290 ? number : undefined;
}
