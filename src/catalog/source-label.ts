import type { TableConfig } from "../config/tables.ts";
import type { SourceName } from "./source-schema.ts";

export const DEFAULT_SCHEMA = "public";

/** How `exclude` and messages name a table of the source: with its schema, unless that is public. */
export function sourceLabel({ schema = DEFAULT_SCHEMA, name }: SourceName): string {
  return schema === DEFAULT_SCHEMA ? name : `${schema}.${name}`;
}

/** The table of the source that is published as `name`. */
export function sourceNameOf(name: string, table: TableConfig): SourceName {
  return { schema: table.source_schema, name: table.source_name ?? name };
}

/** The schema of Weir's state store, and PostgreSQL's own, whose statistics quote every table. */
export function isPrivateSchema(schema: string | undefined): boolean {
  return schema !== undefined && /^(weir$|information_schema$|pg_)/.test(schema);
}

/** SQLite keeps these names for itself, so no snapshot can have such a table. */
export function isSqliteName(name: string): boolean {
  return /^sqlite_/i.test(name);
}
