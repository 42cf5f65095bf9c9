import { type ColumnConfig, isUnique, type Review, type TableConfig } from "../config/tables.ts";
import { ConfigError, type Path } from "../errors.ts";
import { foldName } from "../values/text.ts";
import type { CatalogColumn, CatalogEntries, CatalogTable, Exclusion } from "./catalog.ts";
import { reviewedRelationships } from "./reviewed-relationships.ts";
import { isPrivateSchema, isSqliteName, sourceLabel, sourceNameOf } from "./source-label.ts";

const DEFAULT_DISPOSITION = "published";
const DEFAULT_CLASSIFICATION = "unclassified";

/** SQLite's limit on a table, less the columns that a snapshot may add. */
export const MAX_COLUMNS = 1990;

/** What `weir.yaml` publishes of the source. Throws a `ConfigError` for what it cannot. */
export function reviewedEntries(review: Review, reservedNames: readonly string[]): CatalogEntries {
  const reserved = new Set(reservedNames.map(foldName));
  const checkName = nameChecker(review.exclude);
  const tables = Object.entries(review.tables).map(([name, table]) => {
    const path = ["tables", name];
    checkPublishable(name, table, reserved, path);
    checkName(name, table, sourceLabel(sourceNameOf(name, table)), path);
    return catalogTable(name, table, path);
  });
  return {
    tables,
    relationships: reviewedRelationships(review),
    exclusions: exclusionsOf(review),
  };
}

/** Every excluded table, and then every excluded column. */
export function exclusionsOf({ tables, exclude }: Review): Exclusion[] {
  return [
    ...Object.entries(exclude).map(([table, reason]) => ({ table, reason })),
    ...Object.entries(tables).flatMap(([table, { exclude: columns = {} }]) =>
      Object.entries(columns).map(([column, reason]) => ({ table, column, reason })),
    ),
  ];
}

function checkPublishable(name: string, table: TableConfig, reserved: Set<string>, path: Path) {
  const rename = "Publish it under another name, and give its own as source_name.";
  if (reserved.has(foldName(name))) {
    throw new ConfigError(path, `One of Weir's own tables has this name. ${rename}`);
  }
  if (isSqliteName(name)) {
    throw new ConfigError(path, `SQLite reserves names that start with sqlite_. ${rename}`);
  }
  if (isPrivateSchema(table.source_schema)) {
    const message = "The state store's schema and system schemas can never be published.";
    throw new ConfigError([...path, "source_schema"], message);
  }
  if (table.source_schema === undefined && isSqliteName(table.source_name ?? name)) {
    throw new ConfigError([...path, "source_name"], "SQLite's own tables can never be published.");
  }
}

/** Checks the names of one scope in turn: the tables, or the columns of one table. */
function nameChecker(exclude: Review["exclude"] = {}) {
  const seen = new Map<string, string>();
  const excluded = new Set(Object.keys(exclude).map(foldName));
  return (name: string, entry: TableConfig | ColumnConfig, label: string, path: Path) => {
    if (`${name}${label}`.includes("\0")) throw new ConfigError(path, "A name cannot hold NUL.");
    const folded = foldName(name);
    const earlier = seen.get(folded);
    if (earlier !== undefined) {
      throw new ConfigError(
        path,
        `SQL ignores letter case, so this is the same name as ${earlier}. Publish one of them under another name, and give its own as source_name.`,
      );
    }
    if (Object.hasOwn(exclude, name) || Object.hasOwn(exclude, label)) {
      throw new ConfigError(path, "This is both published and under exclude. Remove one entry.");
    }
    if (excluded.has(folded) && entry.source_name === undefined) {
      throw new ConfigError(
        path,
        "Apart from letter case, this is both published and under exclude. Remove one entry or, if the source has both names, give this one's as source_name.",
      );
    }
    seen.set(folded, name);
  };
}

function catalogTable(name: string, table: TableConfig, path: Path): CatalogTable {
  const checkName = nameChecker(table.exclude);
  const columns = Object.entries(table.columns).map(([columnName, column]) => {
    const sourceName = column.source_name ?? columnName;
    checkName(columnName, column, sourceName, [...path, "columns", columnName]);
    return catalogColumn(columnName, column, table);
  });
  if (columns.length === 0 || columns.length > MAX_COLUMNS) {
    throw new ConfigError([...path, "columns"], `A table publishes 1 to ${MAX_COLUMNS} columns.`);
  }
  return {
    name,
    store: "source",
    sourceName: table.source_name ?? name,
    sourceSchema: table.source_schema,
    description: table.description ?? "",
    domain: table.domain ?? "",
    owner: table.owner ?? "",
    disposition: table.disposition ?? DEFAULT_DISPOSITION,
    columns,
  };
}

function catalogColumn(name: string, column: ColumnConfig, table: TableConfig): CatalogColumn {
  const primaryKey = column.primary_key ?? false;
  return {
    name,
    sourceName: column.source_name ?? name,
    type: column.type,
    nullable: column.nullable ?? !primaryKey,
    primaryKey,
    unique: isUnique(column, table),
    description: column.description ?? "",
    classification: column.classification ?? DEFAULT_CLASSIFICATION,
    disposition: column.disposition ?? DEFAULT_DISPOSITION,
    unit: column.unit || undefined,
  };
}
