import type { FieldFilter } from "../access/authority.ts";
import type { Direction } from "../config/datasets.ts";
import type { Path } from "../errors.ts";
import type { Field } from "./dataset.ts";
import { type FieldTest, resolveTests, type TestContext } from "./field-test.ts";
import { findNamed } from "./find-named.ts";
import { GRAINS, type Grain } from "./grain.ts";
import { Misfit } from "./misfit.ts";
import type { Ordering, SemanticRequest } from "./request.ts";
import { type TimeZone, timeZoneNamed } from "./time-zone.ts";

/** Each grain carries its zone's history into the statement. */
const MAX_GRAINS = 8;
const NEEDS_MEASURE = "A request without measures lists rows. Add this one to measures.";

/** A field as a column of the result or a sort key. */
export interface Term {
  /** As the request spells it, such as `placed_at:month`. */
  readonly name: string;
  readonly field: Field;
  readonly grain: Grain | undefined;
}

export interface SortKey {
  readonly term: Term;
  readonly direction: Direction;
}

/** A request in which every name and value has been resolved. */
export interface Question {
  /** The dimensions, and then the measures. */
  readonly columns: readonly Term[];
  /** Whether rows are grouped, rather than listed. */
  readonly grouped: boolean;
  readonly tests: readonly FieldTest[];
  /** The request's keys, and then its other dimensions, so that the order is the same each time. */
  readonly order: readonly SortKey[];
  readonly zone: TimeZone;
}

export type QuestionContext = Omit<TestContext, "zone">;

/** Resolves a request against the fields that its caller may use. Throws `Misfit`. */
export function resolveQuestion(request: SemanticRequest, context: QuestionContext): Question {
  const zone = timeZoneNamed(request.timezone ?? "UTC");
  if (!zone) throw new Misfit(["timezone"], "This is an IANA name, such as Europe/Berlin.");
  const dimensions = selectTerms(request.dimensions ?? [], "dimension", context);
  const measures = selectTerms(request.measures ?? [], "measure", context);
  const columns = [...dimensions, ...measures];
  if (columns.length === 0) throw new Misfit([], "Name at least one dimension or measure.");

  const grouped = measures.length > 0;
  const asked = (request.order_by ?? []).map((ordering, index) =>
    sortKey(ordering, columns, grouped, context, ["order_by", index, "field"]),
  );
  const keys = [...asked, ...dimensions.map((term) => ({ term, direction: "asc" as const }))];
  const order = keys.filter(
    ({ term }, index) => index === keys.findIndex((key) => key.term.name === term.name),
  );
  if (order.filter(({ term }) => term.grain).length > MAX_GRAINS) {
    throw new Misfit(["dimensions"], `A request takes at most ${MAX_GRAINS} time grains.`);
  }
  return withFilters({ columns, grouped, tests: [], order, zone }, request.filters ?? [], context);
}

/** Narrows a question by further filters. Throws `Misfit`. */
export function withFilters(
  question: Question,
  filters: readonly FieldFilter[],
  context: QuestionContext,
): Question {
  const tests = resolveTests(filters, { ...context, zone: question.zone }, ["filters"]);
  const ofMeasure = tests.findIndex(({ field }) => field.kind === "measure");
  if (ofMeasure >= 0 && !question.grouped) {
    throw new Misfit(["filters", ofMeasure, "field"], NEEDS_MEASURE);
  }
  return { ...question, tests: [...question.tests, ...tests] };
}

/** Every field that a question selects, tests or sorts by. */
export function fieldsOf({ columns, tests, order }: Question): Field[] {
  return [...columns, ...tests, ...order.map(({ term }) => term)].map(({ field }) => field);
}

function selectTerms(names: readonly string[], kind: Field["kind"], context: QuestionContext) {
  return names.map((name, index) => {
    const at = [`${kind}s`, index];
    const term = resolveTerm(name, context, at);
    const { field } = term;
    if (field.kind !== kind) throw new Misfit(at, `${field.name} belongs in ${field.kind}s.`);
    if (names.indexOf(name) < index) throw new Misfit(at, `${term.name} is listed twice.`);
    return term;
  });
}

function resolveTerm(name: string, { fields }: QuestionContext, at: Path): Term {
  const colon = name.indexOf(":");
  const field = findNamed(fields, colon < 0 ? name : name.slice(0, colon), "field", at);
  if (colon < 0) return { name, field, grain: undefined };
  if (field.kind !== "dimension" || field.type !== "timestamp") {
    throw new Misfit(at, `${field.name} takes no grain: only a timestamp dimension does.`);
  }
  const grain = GRAINS.find((known) => known === name.slice(colon + 1));
  if (!grain) throw new Misfit(at, `The grain is one of: ${GRAINS.join(", ")}.`);
  return { name, field, grain };
}

function sortKey(
  { field: name, direction = "asc" }: Ordering,
  columns: readonly Term[],
  grouped: boolean,
  context: QuestionContext,
  at: Path,
): SortKey {
  const selected = columns.find((column) => column.name === name);
  if (selected) return { term: selected, direction };
  const term = resolveTerm(name, context, at);
  if (term.field.kind === "measure" && !grouped) throw new Misfit(at, NEEDS_MEASURE);
  if (term.field.kind === "measure" || !grouped) return { term, direction };
  // Beside `placed_at:month` alone, `placed_at` can mean nothing else.
  const [only, ...others] = columns.filter((column) => column.field === term.field);
  if (only && others.length === 0 && !term.grain) return { term: only, direction };
  throw new Misfit(at, `Groups are sorted by their own dimensions. Add ${term.name} to them.`);
}
