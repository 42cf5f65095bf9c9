import type { CatalogColumn, StorageClass } from "../catalog/catalog.ts";
import type { Paging, PublishedTable } from "./published-table.ts";

/** A published column, and where its value comes from. */
export interface Column {
  readonly type: StorageClass;
  readonly description: string;
  readonly unit?: string;
  readonly nullable?: boolean;
  readonly primaryKey?: boolean;
  readonly classification?: string;
  /** An expression over the table's `from`. By default, the column of the same name. */
  readonly sql?: string;
}

/** A table of the state store as SQL callers see it. */
export interface TableDefinition {
  readonly name: string;
  readonly description: string;
  /** Besides `tenant_id`, which every table has. */
  readonly columns: Readonly<Record<string, Column>>;
  /** What follows `FROM`, for each branch of a `UNION ALL`. */
  readonly from: readonly string[];
  readonly paging?: Paging;
}

/** A text column. Its description lists `vocabulary`, if the values are closed. */
export function text(description: string, vocabulary?: Iterable<string>): Column {
  const values = vocabulary ? ` One of: ${[...new Set(vocabulary)].join(", ")}.` : "";
  return { type: "TEXT", description: description + values };
}

export function integer(description: string, unit = "count"): Column {
  return { type: "INTEGER", description, unit };
}

export const time = (description: string) => integer(description, "unix_nanoseconds");
export const elapsed = (description: string) => integer(description, "nanoseconds");
export const bytes = (description: string) => integer(description, "bytes");
export const flag = (description: string) => integer(description, "boolean");

export const key = (column: Column): Column => ({ ...column, primaryKey: true });
export const nullable = (column: Column): Column => ({ ...column, nullable: true });
export const computed = (sql: string, column: Column): Column => ({ ...column, sql });

/** Derives a table's catalog entry and its SQL from the one list of its columns. */
export function publish({ name, description, from, paging, ...table }: TableDefinition) {
  const tenant = key(text("The deployment's tenant. No other tenant's rows can be read."));
  const columns = Object.entries<Column>({ tenant_id: tenant, ...table.columns });
  const selected = columns.map(([column, { sql, type }]) =>
    sql ? `CAST(${sql} AS ${type === "INTEGER" ? "BIGINT" : type}) AS ${column}` : column,
  );
  const branches = from.map((rows) => `SELECT ${selected.join(", ")} FROM ${rows}`);
  return {
    table: {
      name,
      store: "state",
      sourceName: name,
      description,
      domain: "query_operations",
      owner: "weir",
      disposition: "published",
      columns: columns.map(catalogColumn),
    },
    from: `(${branches.join(" UNION ALL ")})`,
    paging,
  } satisfies PublishedTable;
}

function catalogColumn([name, column]: [string, Column]): CatalogColumn {
  return {
    name,
    sourceName: name,
    type: column.type,
    nullable: column.nullable ?? false,
    primaryKey: column.primaryKey ?? false,
    description: column.description,
    classification: column.classification ?? "internal",
    disposition: "published",
    unit: column.unit,
  };
}
