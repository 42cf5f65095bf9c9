import { type } from "arktype";
import { STORAGE_CLASSES } from "../catalog/catalog.ts";

const text = (description: string) => type("string").describe(description);

const ColumnShape = type({
  "+": "reject",
  type: type.enumerated(...STORAGE_CLASSES).describe("The storage class of its values."),
  "source_name?": text("Its name in the source, if it is published under another."),
  "primary_key?": type("boolean").describe("Whether it is part of the primary key."),
  "nullable?": type("boolean").describe("Whether it may be NULL. Default: unless it is a key."),
  "unique?": type("boolean").describe("Whether values never repeat. Default: if it is the key."),
  "references?": text("A useful join, as table.column. Listed under relationships."),
  "unit?": text("How its values are encoded, such as unix_seconds or cents."),
  "description?": text("What it holds. Agents read this."),
  "classification?": text("How sensitive it is. A label only."),
  "disposition?": text("Its review status. A label only: it hides nothing."),
});
export type ColumnConfig = typeof ColumnShape.infer;

/** Names that were reviewed and left out, each with the reason. */
export const ExcludeShape = type({ "[string]": text("Why it is not published.") });

const TableShape = type({
  "+": "reject",
  "source_name?": text("Its name in the source, if it is published under another."),
  "source_schema?": text("Its PostgreSQL schema. Default: public."),
  "description?": text("What one row is. Agents read this."),
  "domain?": text("The business area that it belongs to."),
  "owner?": text("Who answers for it."),
  "disposition?": text("Its review status. A label only: it hides nothing."),
  columns: type({ "[string]": ColumnShape }).describe("The columns that SQL can read, in order."),
  "exclude?": ExcludeShape.describe("Columns that were reviewed and left out, with reasons."),
});
export type TableConfig = typeof TableShape.infer;

/** A column is unique if it says so, or else if it is the whole primary key. */
export function isUnique(column: ColumnConfig, { columns }: Pick<TableConfig, "columns">): boolean {
  if (column.unique !== undefined || !column.primary_key) return column.unique ?? false;
  return Object.values(columns).filter((other) => other.primary_key).length === 1;
}

/** The `tables` section of `weir.yaml`. */
export const TablesShape = type({ "[string]": TableShape });

/** The part of `weir.yaml` that says what is published. */
export interface Review {
  readonly tables: Readonly<Record<string, TableConfig>>;
  readonly exclude: Readonly<Record<string, string>>;
}
