import { foldName } from "../values/text.ts";

export const STORAGE_CLASSES = ["INTEGER", "REAL", "TEXT", "BLOB"] as const;
export type StorageClass = (typeof STORAGE_CLASSES)[number];

/** Which store holds a table: the user's database, or Weir's own evidence and audit tables. */
export type StoreName = "source" | "state";

export interface CatalogColumn {
  /** The name that SQL uses. */
  readonly name: string;
  /** The name in the store. It differs only where `name` had to avoid a collision. */
  readonly sourceName: string;
  readonly type: StorageClass;
  readonly nullable: boolean;
  readonly primaryKey: boolean;
  /** Whether no two rows have the same value in it, so that joining to it multiplies no row. */
  readonly unique?: boolean | undefined;
  readonly description: string;
  readonly classification: string;
  readonly disposition: string;
  readonly unit?: string | undefined;
}

/** A published table. Plain data: it is sent to the engine as JSON. */
export interface CatalogTable {
  readonly name: string;
  readonly store: StoreName;
  readonly sourceName: string;
  /** The PostgreSQL schema. Absent means `public`. */
  readonly sourceSchema?: string | undefined;
  readonly description: string;
  readonly domain: string;
  readonly owner: string;
  readonly disposition: string;
  readonly columns: readonly CatalogColumn[];
}

export interface Relationship {
  readonly table: string;
  readonly column: string;
  readonly referenced_table: string;
  readonly referenced_column: string;
  readonly description: string;
}

export interface Exclusion {
  readonly table: string;
  /** Absent when the whole table is excluded. */
  readonly column?: string;
  readonly reason: string;
}

export interface CatalogEntries {
  readonly tables: readonly CatalogTable[];
  readonly relationships: readonly Relationship[];
  readonly exclusions: readonly Exclusion[];
}

/** What the operator reviewed. It says what is published; how values compare comes from the source. */
export interface Catalog extends CatalogEntries {
  /** Finds a published table as SQLite would, ignoring the case of ASCII letters. */
  table(name: string): CatalogTable | undefined;
}

export function createCatalog(...parts: readonly CatalogEntries[]): Catalog {
  const tables = parts.flatMap((part) => part.tables);
  const byName = new Map(tables.map((table) => [foldName(table.name), table]));
  return {
    tables,
    relationships: parts.flatMap((part) => part.relationships),
    exclusions: parts.flatMap((part) => part.exclusions),
    table: (name) => byName.get(foldName(name)),
  };
}
