import type { CatalogColumn, StorageClass } from "../../catalog/catalog.ts";
import { MODES } from "../../execution/attempt.ts";
import type { Paging, PublishedTable } from "../../state/published-table.ts";
import { quoteText } from "../../values/text.ts";
import { OUTCOMES, QUALITIES, RESOURCES, type Resource } from "../vocabulary.ts";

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

export interface EvidenceTable {
  readonly name: string;
  readonly description: string;
  /** Besides `tenant_id`, which every table has. */
  readonly columns: Readonly<Record<string, Column>>;
  /** What follows `FROM`, for each branch of a `UNION ALL`. */
  readonly from: readonly string[];
  readonly paging?: Paging;
}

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

/** Picks an expression by the value of `subject`. It is NULL for a value that has none. */
export function caseOf(subject: string, cases: readonly (readonly [string, string | undefined])[]) {
  const arms = cases.flatMap(([value, sql]) =>
    sql === undefined ? [] : [`WHEN ${quoteText(value)} THEN ${sql}`],
  );
  return `CASE ${subject} ${arms.join(" ")} END`;
}

export const MODE = text("The form of the request.", MODES);
export const OUTCOME = text(
  "completed if the computation returned, which does not prove delivery; else the category of the error. unresolved means that no outcome was recorded in time.",
  OUTCOMES,
);
export const QUALITY = text("lower_bound is partial or sampled; unavailable is NULL.", QUALITIES);
export const SOURCE_MEASUREMENT = text(
  "read: copied from the store. reuse: served by a retained snapshot, with no source read.",
  ["read", "reuse"],
);
export const SOURCE_BYTES_BASIS = computed(
  "'accounted_source'",
  text("accounted_source: the size of each copied cell, and at least eight bytes."),
);

/** The columns that say what a resource is, given the SQL of its name. */
export function resourceColumns(measurement: string): Record<string, Column> {
  const property = (read: (resource: Resource) => string | undefined) =>
    caseOf(
      measurement,
      RESOURCES.map((resource) => {
        const value = read(resource);
        return [resource.measurement, value && quoteText(value)];
      }),
    );
  const names = RESOURCES.map((resource) => resource.measurement);
  const units = RESOURCES.map(({ unit }) => unit);
  const bases = RESOURCES.flatMap(({ bytesBasis }) => bytesBasis ?? []);
  return {
    measurement: computed(measurement, key(text("What was measured. Never sum across.", names))),
    unit: computed(
      property(({ unit }) => unit),
      text("The unit of the measurement.", units),
    ),
    bytes_basis: computed(
      property(({ bytesBasis }) => bytesBasis),
      nullable(text("How bytes were counted; NULL for other units.", bases)),
    ),
  };
}

/** Derives a table's catalog entry and its SQL from the one list of its columns. */
export function publish({ name, description, from, paging, ...table }: EvidenceTable) {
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
    tenantColumn: "tenant_id",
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
