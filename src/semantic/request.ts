import { FILTER_OPERATORS, type FieldFilter } from "../access/authority.ts";
import { DIRECTIONS, type Direction } from "../config/datasets.ts";
import type { Path } from "../errors.ts";
import { isRecord } from "../values/is-record.ts";
import { Misfit } from "./misfit.ts";

/** The most dimensions, measures, filters or sort keys in one request. */
export const MAX_ENTRIES = 32;
/** The most values in one list of filters. */
export const MAX_VALUES = 1000;

export interface Ordering {
  readonly field: string;
  readonly direction?: Direction | undefined;
}

/** A semantic request, whose names have not been looked up yet. */
export interface SemanticRequest {
  readonly dataset: string;
  readonly dimensions?: readonly string[] | undefined;
  readonly measures?: readonly string[] | undefined;
  readonly filters?: readonly FieldFilter[] | undefined;
  readonly order_by?: readonly Ordering[] | undefined;
  readonly timezone?: string | undefined;
  readonly limit?: number | undefined;
}

/** A prepared request. */
export interface ReportRequest {
  readonly report: string;
  readonly filters?: readonly FieldFilter[] | undefined;
  readonly limit?: number | undefined;
}

type Input = Readonly<Record<string, unknown>>;

/** Checks the shape of every argument but `limit`. Throws `Misfit`. */
export function readSemanticRequest(input: Input): SemanticRequest {
  return {
    dataset: readText(input.dataset, ["dataset"]),
    dimensions: readList(input.dimensions, ["dimensions"], readText),
    measures: readList(input.measures, ["measures"], readText),
    filters: readList(input.filters, ["filters"], readFilter),
    order_by: readList(input.order_by, ["order_by"], readOrdering),
    timezone: input.timezone === undefined ? undefined : readText(input.timezone, ["timezone"]),
  };
}

/** Checks the shape of every argument but `limit`. Throws `Misfit`. */
export function readReportRequest(input: Input): ReportRequest {
  return {
    report: readText(input.report, ["report"]),
    filters: readList(input.filters, ["filters"], readFilter),
  };
}

function readFilter(given: unknown, at: Path): FieldFilter {
  const { field, op, values } = readObject(given, at, ["field", "op", "values"]);
  return {
    field: readText(field, [...at, "field"]),
    op: readWord(op, [...at, "op"], FILTER_OPERATORS),
    values: readList(values, [...at, "values"], readText, MAX_VALUES),
  };
}

function readOrdering(given: unknown, at: Path): Ordering {
  const { field, direction } = readObject(given, at, ["field", "direction"]);
  return {
    field: readText(field, [...at, "field"]),
    direction: readWord(direction ?? "asc", [...at, "direction"], DIRECTIONS),
  };
}

function readObject(given: unknown, at: Path, keys: readonly string[]): Input {
  if (isRecord(given) && Object.keys(given).every((key) => keys.includes(key))) return given;
  throw new Misfit(at, `This is an object that takes only ${keys.join(", ")}.`);
}

function readList<T>(
  given: unknown,
  at: Path,
  readItem: (item: unknown, at: Path) => T,
  most = MAX_ENTRIES,
): T[] {
  const list = given ?? [];
  if (!Array.isArray(list) || list.length > most) {
    throw new Misfit(at, `This is an array of at most ${most} items.`);
  }
  return list.map((item, index) => readItem(item, [...at, index]));
}

function readText(given: unknown, at: Path): string {
  if (typeof given === "string") return given;
  throw new Misfit(at, "This is a string, written in quotes.");
}

function readWord<T extends string>(given: unknown, at: Path, words: readonly T[]): T {
  const word = words.find((known) => known === given);
  if (word) return word;
  throw new Misfit(at, `This is one of: ${words.join(", ")}.`);
}
