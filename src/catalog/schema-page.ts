import type { Catalog, CatalogColumn, CatalogTable } from "./catalog.ts";

export const SCHEMA_NAME = "admin_sql";
export const SCHEMA_REVISION = "business-sql-v1";
export const SCHEMA_DIALECT = "sqlite";

export const SECTIONS = ["tables", "relationships", "exclusions"] as const;
export type Section = (typeof SECTIONS)[number];

export interface PageRequest {
  readonly section: Section;
  /** Exact published names. A relationship matches by either of its ends. */
  readonly tables: ReadonlySet<string> | undefined;
  readonly offset: number;
  readonly limit: number;
  readonly includeColumns: boolean;
}

/** One page of one section of the catalog, in its wire form. */
export function schemaPage(catalog: Catalog, request: PageRequest): object {
  const { section, tables, offset, limit, includeColumns } = request;
  const isWanted = (name: string) => tables?.has(name) ?? true;

  function page<Entry extends object>(all: readonly Entry[], present: (entry: Entry) => object) {
    const end = offset + limit;
    return {
      revision: SCHEMA_REVISION,
      dialect: SCHEMA_DIALECT,
      section,
      total: all.length,
      limit,
      ...(end < all.length && { next_offset: end }),
      [section]: all.slice(offset, end).map(present),
    };
  }

  switch (section) {
    case "tables":
      return page(
        catalog.tables.filter(({ name }) => isWanted(name)),
        (table) => tableEntry(table, includeColumns),
      );
    case "relationships":
      return page(
        catalog.relationships.filter((r) => isWanted(r.table) || isWanted(r.referenced_table)),
        (relationship) => ({ ...relationship }),
      );
    case "exclusions":
      return page(catalog.exclusions, (exclusion) => ({ ...exclusion }));
  }
}

function tableEntry(table: CatalogTable, includeColumns: boolean) {
  const { name, description, domain, owner, disposition } = table;
  const columns = includeColumns ? table.columns.map(columnEntry) : null;
  return { name, description, domain, owner, disposition, columns };
}

function columnEntry(column: CatalogColumn) {
  return {
    name: column.name,
    type: column.type,
    nullable: column.nullable,
    primary_key: column.primaryKey,
    description: column.description,
    classification: column.classification,
    disposition: column.disposition,
    ...(column.unit !== undefined && { unit: column.unit }),
  };
}
