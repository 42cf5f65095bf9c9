import type { Parameters } from "../values/typed-value.ts";

/** A published column, by its exact catalog names. */
export interface ColumnRef {
  readonly table: string;
  readonly column: string;
}

/**
 * SQLite text of an expression that reads no table, is deterministic, and has no affinity and no
 * collation of its own, so that its value can stand for it. It may use the statement's parameters
 * and {@link CLOCK_PARAMETER}.
 */
export type Constant = string;

export type Comparison = "=" | "<>" | "<" | "<=" | ">" | ">=";

/**
 * A test of one table's rows, meaning what it would mean in SQLite: the column's affinity and
 * collation apply. An `and` of nothing keeps every row, and an `or` of nothing keeps none.
 */
export type Condition<Operand, Extra = never> =
  | { readonly kind: "and" | "or"; readonly terms: readonly Condition<Operand, Extra>[] }
  | {
      readonly kind: "compare";
      readonly column: string;
      readonly op: Comparison;
      readonly operand: Operand;
    }
  | { readonly kind: "in"; readonly column: string; readonly operands: readonly Operand[] }
  /** `column LIKE operand`, without `ESCAPE`. */
  | { readonly kind: "like"; readonly column: string; readonly operand: Operand }
  /** The column has `operand` as plain, case-sensitive text: anywhere, or at its start. */
  | {
      readonly kind: "contains" | "starts_with";
      readonly column: string;
      readonly operand: Operand;
    }
  | { readonly kind: "null" | "not_null"; readonly column: string }
  /** SQLite text, with {@link TESTED_COLUMN} for the column and a `?` for each operand in turn. */
  | {
      readonly kind: "expression";
      readonly column: string;
      readonly sql: string;
      readonly operands: readonly Operand[];
    }
  | Extra;

export const TESTED_COLUMN = "{column}";

/** Terms that only the live source can settle. Each keeps every row when it cannot be applied. */
export type DeferredTerm =
  /** `column` equals some value of `of` among the rows that `of.table`'s own filter keeps. */
  | {
      readonly kind: "keys";
      readonly column: string;
      readonly of: ColumnRef;
      /** Set if the keys are to be applied even when they are too many to save time. */
      readonly unbounded?: boolean;
    }
  /** `filter`, provided that all of `columns` share an affinity and a collation. */
  | { readonly kind: "alike"; readonly columns: readonly ColumnRef[]; readonly filter: Filter }
  /** `fence`, and `filter` as well only if the source applies the whole of `fence`. */
  | { readonly kind: "fenced"; readonly fence: Filter; readonly filter: Filter };

/** The rows that a query needs. Dropping any other row must leave its answer unchanged. */
export type Filter = Condition<Constant, DeferredTerm>;

export const EVERY_ROW = { kind: "and", terms: [] } as const;

/** A column, or a deterministic expression over one table's columns, as an index can hold it. */
export interface IndexTerm {
  /** Its columns are quoted and unqualified. */
  readonly sql: string;
  readonly columns: readonly string[];
}

/** How one reference to a table is searched and grouped. Advice for indexes: it may be incomplete. */
export interface AccessPattern {
  /** Columns compared with constants by `=` or `IN`. */
  readonly equal: readonly string[];
  /** Columns compared with constants by `<`, `>` or `BETWEEN`. */
  readonly range: readonly string[];
  /** Columns equated with a column of another table of the same `FROM`. */
  readonly joined: readonly string[];
  /** Columns equated with a column of an enclosing query, and so searched once per outer row. */
  readonly correlated: readonly string[];
  /** The `GROUP BY` or `DISTINCT` terms, in order, if an index on this table could hold them all. */
  readonly grouped: readonly IndexTerm[];
  /** The leading plain `ORDER BY` columns of an ungrouped `SELECT` that has a `LIMIT`. */
  readonly ordered: readonly string[];
}

/** What a query needs of one table, over all of its references. */
export interface TableNeed {
  /** The exact catalog name. */
  readonly table: string;
  readonly filter: Filter;
  readonly accesses: readonly AccessPattern[];
}

/** The kinds of PostgreSQL column on which a PostgreSQL habit gives a wrong answer in silence. */
export type NativeKind = "date" | "timestamp" | "boolean";

/** A use of a column that is refused with `hint` if the live column is of one of `kinds`. */
export interface SuspectUse extends ColumnRef {
  readonly kinds: readonly NativeKind[];
  readonly hint: string;
  /** If set, the use is refused only when this constant is text that matches `pattern`. */
  readonly when?: { readonly operand: Constant; readonly pattern: string } | undefined;
}

/**
 * Bound to the query's one reading of the clock, as UTC text `YYYY-MM-DD HH:MM:SS.SSS`. A caller's
 * parameter names cannot start with a digit, so it never collides with one.
 */
export const CLOCK_PARAMETER = "0now";

/** A checked statement and what it needs. Plain data that does not depend on parameter values. */
export interface Plan {
  /** The caller's statement, cut to its parsed span. Result columns take their names from it. */
  readonly statement: string;
  /** Where `statement` starts in the caller's text, in UTF-16 code units. */
  readonly offset: number;
  /** What runs instead, if it reads the clock: the same with {@link CLOCK_PARAMETER} for "now". */
  readonly clocked?: string | undefined;
  /**
   * What to `EXPLAIN` instead, if it has blob literals: the same with empty ones. `EXPLAIN` prints
   * a blob as text, and the driver aborts on invalid UTF-8.
   */
  readonly probe?: string | undefined;
  /** What is compiled instead, where neither of those is set: the same with parameters for literals. */
  readonly lifted?: { readonly statement: string; readonly parameters: Parameters } | undefined;
  /** Whether a `LIMIT` clause may be appended. */
  readonly acceptsLimit: boolean;
  /** The names of the caller's parameters, without colons. */
  readonly parameters: readonly string[];
  /** Every published table that it names. */
  readonly tables: readonly TableNeed[];
  readonly suspects: readonly SuspectUse[];
}
