import type { AstNode, Expr, OneSelect, Select } from "sqlite3-parser";
import type { CatalogTable } from "../catalog/catalog.ts";
import { foldName } from "../values/text.ts";
import type { ColumnRef } from "./plan.ts";
import { unwrap } from "./syntax-tree.ts";

/** A column of one {@link Source} or {@link Query}. Two references to a table share none. */
export interface Column {
  /** Folded. */
  readonly name: string;
  readonly index: number;
  /**
   * The published columns whose values it passes on untouched: several after a `UNION`, and none
   * if it may be computed.
   */
  readonly origins: readonly ColumnRef[];
  /** The one expression that computes it, if there is one. */
  readonly formula?: Expr | undefined;
}

/** One item of a `FROM`: a published table, a query, or neither for a CTE inside its own body. */
export interface Source {
  /** The folded names that may qualify its columns. */
  readonly qualifiers: readonly string[];
  readonly columns: readonly Column[];
  /** The first column of each name. */
  readonly columnNamed: ReadonlyMap<string, Column>;
  readonly table?: CatalogTable | undefined;
  readonly query?: Query | undefined;
}

/** A `WHERE`, `ON` or `USING`, with the sources whose rows matter only if they can satisfy it. */
export interface Restriction {
  readonly terms: readonly Expr[];
  /** The columns that `USING` or `NATURAL` equates. */
  readonly pairs: readonly (readonly [Column, Column])[];
  readonly targets: readonly Source[];
  /** The sources that an outer join may have replaced with NULLs by then. */
  readonly nullable: ReadonlySet<Source>;
}

export interface Output {
  /** Folded. */
  readonly name: string;
  /** Set if the output is certain to be just this column. */
  readonly column?: Column | undefined;
  readonly expr?: Expr | undefined;
}

/** One `SELECT` or `VALUES` of a query. */
export interface Arm {
  readonly node: OneSelect;
  readonly sources: readonly Source[];
  readonly restrictions: readonly Restriction[];
  readonly outputs: readonly Output[];
}

/** A whole `SELECT`: its arms, joined by `UNION` and the like, with their order and limit. */
export interface Query {
  readonly node: Select;
  /** `value` is the statement itself or a subquery in an expression. */
  readonly role: "value" | "table" | "recursive";
  readonly arms: readonly Arm[];
  readonly columns: readonly Column[];
}

/** What every name in a statement refers to. */
export interface Scopes {
  /** The text that the nodes' spans point into. */
  readonly sql: string;
  /** Each query comes before those that it reads. */
  readonly queries: readonly Query[];
  readonly queryOf: ReadonlyMap<Select, Query>;
  /** The references that are certain to be a plain column. Others are absent. */
  readonly columns: ReadonlyMap<AstNode, Column>;
  /** The `TRUE` and `FALSE` that are certain to name no column. */
  readonly booleans: ReadonlySet<AstNode>;
  /** The sources of `x IN table`. */
  readonly listed: readonly Source[];
}

/** The column that an expression is, if it is nothing more. */
export function columnOf({ columns }: Pick<Scopes, "columns">, expr: Expr): Column | undefined {
  return columns.get(unwrap(expr));
}

/** What a `GROUP BY` or `ORDER BY` term stands for, also if it is an alias or a position. */
export function meaningOf(term: Expr, arm: Arm, scopes: Scopes): Omit<Output, "name"> {
  const bare = unwrap(term);
  if (bare.type === "NumericLiteral" && /^\d+$/.test(bare.value)) {
    return arm.outputs[Number(bare.value) - 1] ?? {};
  }
  const column = columnOf(scopes, bare);
  if (column || bare.type !== "Id") return { column, expr: bare };
  const name = foldName(bare.name);
  return { expr: arm.outputs.find((output) => output.name === name)?.expr };
}

export function owns(source: Source, column: Column): boolean {
  return source.columns[column.index] === column;
}

/** Each published column once. */
export function distinctRefs(refs: readonly ColumnRef[]): ColumnRef[] {
  return [...new Map(refs.map((ref) => [`${ref.table}\0${ref.column}`, ref])).values()];
}
