import type { CatalogEntries, CatalogTable } from "../catalog/catalog.ts";

/** A reviewed window on the state store. Nothing else in the store can be reached by SQL. */
export interface PublishedTable {
  /** Its `store` is `state`. Each column's `sourceName` is a column of `from`. */
  readonly table: CatalogTable;
  /** A parenthesised `SELECT`. Only the rows with the deployment's `tenant_id` are read. */
  readonly from: string;
  /** How a large table is read in windows. Without it, one statement reads all of the rows. */
  readonly paging?: Paging | undefined;
}

/** An index on `(tenant_id, column)`, which also makes a range filter on `column` quick. */
export interface Paging {
  /** The `weir.name` that has the index, and most of the rows behind `from`. */
  readonly table: string;
  /** An integer that is never NULL, named alike in `table` and in `from`. It may repeat. */
  readonly column: string;
  /** A published column of identifiers that are each the `timeOrderedId` of the row's `column`. */
  readonly id?: string;
}

/** What one part of Weir publishes of the state store. */
export interface Publication extends Omit<CatalogEntries, "tables"> {
  readonly tables: readonly PublishedTable[];
}

export function catalogEntriesOf(publication: Publication): CatalogEntries {
  return { ...publication, tables: publication.tables.map(({ table }) => table) };
}
