import type { ColumnRef, Filter } from "../planner/plan.ts";
import type { SqlValue } from "../values/typed-value.ts";
import type { Evaluate } from "./operands.ts";
import { combine, isPackable, LONGEST_LIST, type RowFilter } from "./row-filter.ts";
import type { LiveColumn } from "./source-reader.ts";

/** Below SQLite's limit of 32,766 parameters in a statement. */
const MAX_OPERANDS = 30_000;
const LONGEST_PATTERN = 1000;

export interface BoundFilter {
  readonly filter: RowFilter;
  /** Whether the source applies every term, so that it keeps no more rows than was planned. */
  readonly whole: boolean;
}

export interface BindingContext {
  readonly table: string;
  readonly evaluate: Evaluate;
  column(ref: ColumnRef): LiveColumn | undefined;
  /** The values of a column among its table's needed rows, if known and at most `most`. */
  keys(
    of: ColumnRef,
    most: number,
  ): { readonly values: readonly SqlValue[]; readonly whole: boolean } | undefined;
  pushable(filter: RowFilter): RowFilter;
}

const DROPPED: BoundFilter = { filter: combine("and", []), whole: false };
export const NO_ROWS: BoundFilter = { filter: combine("or", []), whole: true };

/** Settles a planned filter against the live source. A term that cannot be applied keeps every row. */
export function bindFilter(planned: Filter, context: BindingContext): BoundFilter {
  let operands = 0;

  function push(test: RowFilter, size = 1): BoundFilter {
    operands += size;
    if (operands > MAX_OPERANDS) return DROPPED;
    const filter = context.pushable(test);
    return { filter, whole: filter === test };
  }

  function pushList(column: string, values: readonly (SqlValue | undefined)[]): BoundFilter {
    if (values.includes(undefined)) return DROPPED;
    const list = values.filter((value) => value !== null && value !== undefined);
    if (list.length === 0) return NO_ROWS;
    const test = { kind: "in", column, operands: list } as const;
    if (list.length <= LONGEST_LIST) return push(test, list.length);
    return list.every(isPackable) ? push(test) : DROPPED;
  }

  function operandFor(column: string, constant: string) {
    const live = context.column({ table: context.table, column });
    return live && context.evaluate(constant, live.affinity);
  }

  function bind(term: Filter): BoundFilter {
    switch (term.kind) {
      case "and":
      case "or":
        return join(term.kind, term.terms.map(bind));
      case "compare": {
        const operand = operandFor(term.column, term.operand);
        if (operand === null) return NO_ROWS;
        return operand === undefined ? DROPPED : push({ ...term, operand });
      }
      case "in": {
        if (term.operands.length > LONGEST_LIST) return DROPPED;
        const values = term.operands.map((constant) => operandFor(term.column, constant));
        return pushList(term.column, values);
      }
      case "like": {
        const operand = context.evaluate(term.operand, "TEXT");
        const usable = typeof operand === "string" && operand.length <= LONGEST_PATTERN;
        return usable ? push({ ...term, operand }) : DROPPED;
      }
      case "contains":
      case "starts_with": {
        const operand = context.evaluate(term.operand, "TEXT");
        return typeof operand === "string" ? push({ ...term, operand }) : DROPPED;
      }
      case "expression": {
        const values = term.operands.map((constant) => context.evaluate(constant, "BLOB"));
        const known = values.every((value) => value !== undefined);
        return known ? push({ ...term, operands: values }, values.length) : DROPPED;
      }
      case "null":
      case "not_null":
        return push(term);
      case "keys": {
        const keys = context.keys(term.of, term.unbounded ? Infinity : LONGEST_LIST);
        if (!keys) return DROPPED;
        const { filter, whole } = pushList(term.column, keys.values);
        return { filter, whole: whole && keys.whole };
      }
      case "alike":
        return areAlike(term.columns.map(context.column)) ? bind(term.filter) : DROPPED;
      case "fenced": {
        const fence = bind(term.fence);
        if (!fence.whole) return fence;
        // Rows that the inner filter fails to drop are still inside the fence.
        return { ...join("and", [fence, bind(term.filter)]), whole: true };
      }
    }
  }

  return bind(planned);
}

function join(kind: "and" | "or", terms: readonly BoundFilter[]): BoundFilter {
  const filters = terms.map(({ filter }) => filter);
  return { filter: combine(kind, filters), whole: terms.every(({ whole }) => whole) };
}

function areAlike([first, ...rest]: readonly (LiveColumn | undefined)[]): boolean {
  return (
    first !== undefined &&
    rest.every((other) => other?.affinity === first.affinity && other.collation === first.collation)
  );
}

/** Every column that binding a table's filter may look at, in that table or another. */
export function filterColumns(table: string, filter: Filter): ColumnRef[] {
  switch (filter.kind) {
    case "and":
    case "or":
      return filter.terms.flatMap((term) => filterColumns(table, term));
    case "alike":
      return filterColumns(table, filter.filter);
    case "fenced":
      return [...filterColumns(table, filter.fence), ...filterColumns(table, filter.filter)];
    case "keys":
      return [{ table, column: filter.column }, filter.of];
    default:
      return [{ table, column: filter.column }];
  }
}
