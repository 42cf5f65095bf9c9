import type { CatalogEntries, CatalogTable } from "../catalog/catalog.ts";

/** A reviewed window on the state store. Nothing else in the store can be reached by SQL. */
export interface PublishedTable {
  /** Its `store` is `state`. Each column's `sourceName` is a column of `from`. */
  readonly table: CatalogTable;
  /** `weir.name`, or a parenthesised `SELECT`. */
  readonly from: string;
  /** The column of `from` that must equal the deployment's tenant. */
  readonly tenantColumn: string;
}

/** What one part of Weir publishes of the state store. */
export interface Publication extends Omit<CatalogEntries, "tables"> {
  readonly tables: readonly PublishedTable[];
}

export function catalogEntriesOf(publication: Publication): CatalogEntries {
  return { ...publication, tables: publication.tables.map(({ table }) => table) };
}
