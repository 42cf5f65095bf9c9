import type { Exclusion, Relationship } from "../../../../src/catalog/catalog.ts";
import { SCHEMA_NAME, type Section } from "../../../../src/catalog/schema-page.ts";
import type { datasetEntry, reportEntry } from "../../../../src/semantic/documents.ts";
import { callCatalog } from "./tools.ts";

export type Dataset = ReturnType<typeof datasetEntry>;
export type Report = ReturnType<typeof reportEntry>;

export interface SchemaColumn {
  readonly name: string;
  readonly type: string;
  readonly nullable: boolean;
  readonly primary_key: boolean;
  readonly description: string;
  readonly unit?: string;
}

export interface SchemaTable {
  readonly name: string;
  readonly description: string;
  readonly domain: string;
  readonly owner: string;
  readonly columns: readonly SchemaColumn[];
}

export interface Schema {
  readonly tables: readonly SchemaTable[];
  readonly relationships: readonly Relationship[];
  readonly exclusions: readonly Exclusion[];
}

export interface Catalog {
  readonly datasets: readonly Dataset[];
  readonly reports: readonly Report[];
  /** Only for a caller with SQL. */
  readonly schema?: Schema;
}

const PAGE_ENTRIES = 50;

/** All that the caller may discover, so that searching it needs no further call. */
export async function readCatalog(): Promise<Catalog> {
  const { datasets, reports, admin_sql } = await callCatalog<Catalog & { admin_sql?: object }>({});
  if (!admin_sql) return { datasets, reports };
  const [tables, relationships, exclusions] = await Promise.all([
    readSection("tables"),
    readSection("relationships"),
    readSection("exclusions"),
  ]);
  return { datasets, reports, schema: { tables, relationships, exclusions } };
}

/** Discovery takes no execution slot, so the pages after the first are read at once. */
async function readSection<Name extends Section>(section: Name): Promise<Schema[Name][number][]> {
  const readPage = (index: number) =>
    callCatalog<{ total: number } & Partial<Record<Name, Schema[Name][number][]>>>({
      schema: SCHEMA_NAME,
      section,
      offset: index * PAGE_ENTRIES,
      limit: PAGE_ENTRIES,
    });
  const first = await readPage(0);
  const length = Math.ceil(first.total / PAGE_ENTRIES) - 1;
  const rest = await Promise.all(Array.from({ length }, (_, index) => readPage(index + 1)));
  return [first, ...rest].flatMap((page): Schema[Name][number][] => page[section] ?? []);
}
