import { orderedRecord } from "../config/ordered-record.ts";
import type { ColumnConfig, Review, TableConfig } from "../config/tables.ts";
import { publishedNames } from "./published-names.ts";
import { MAX_COLUMNS } from "./reviewed-entries.ts";
import { withholdSecrets } from "./secret-guess.ts";
import { closeSideDoors } from "./side-doors.ts";
import { DEFAULT_SCHEMA, isPrivateSchema, isSqliteName, sourceLabel } from "./source-label.ts";
import {
  isKeptUnique,
  type SourceColumn,
  type SourceName,
  type SourceTable,
} from "./source-schema.ts";
import { Withheld } from "./withheld.ts";

/** A table or column that is published under another name than it has in the source. */
export interface Rename {
  readonly table: string;
  readonly column?: string;
  readonly name: string;
  readonly reason: string;
}

export interface Draft extends Review {
  readonly renamed: readonly Rename[];
}

export interface DraftOptions {
  readonly reservedNames: readonly string[];
  /** Skips the guess at secrets. What cannot be used or traced is still excluded. */
  readonly publishAll?: boolean | undefined;
  /** Whether the state store may come to lie in the source's database, within a function's reach. */
  readonly mayHoldState?: boolean | undefined;
}

/** A table that will be published, with the names of it and of its published columns. */
interface Named {
  readonly source: SourceTable;
  readonly name: string;
  readonly columns: ReadonlyMap<SourceColumn, string>;
}

const COLLIDES = "Its own name collides with another, or is reserved.";

/** A first catalog for the operator to review. */
export function draftCatalog(all: readonly SourceTable[], options: DraftOptions): Draft {
  const schema = all.filter((table) => !isPrivateSchema(table.schema));
  const withheld = new Withheld();
  if (!options.publishAll) withholdSecrets(schema, withheld);
  for (const table of schema) {
    for (const { name } of table.columns.slice(MAX_COLUMNS)) {
      withheld.addColumn(table, name, `A table publishes at most ${MAX_COLUMNS} columns.`);
    }
  }
  closeSideDoors(schema, withheld, options.publishAll && !options.mayHoldState);

  const exclude = new Map<string, string>();
  for (const table of schema) {
    const reason = withheld.table(table);
    if (reason !== undefined) exclude.set(sourceLabel(table), reason);
  }
  const published = schema.filter((table) => withheld.table(table) === undefined);
  const taken = [...options.reservedNames, ...exclude.keys()];
  const names = publishedNames(published, taken, (name) => !isSqliteName(name));
  const named = published.map((source): Named => {
    const hidden = withheld.columns(source);
    const columns = source.columns.filter(({ name }) => !hidden.has(name));
    const name = names.get(source) ?? source.name;
    return { source, name, columns: publishedNames(columns, hidden.keys()) };
  });

  const targets = referenceTargets(named);
  return {
    tables: orderedRecord(named.map((table) => [table.name, draftTable(table, withheld, targets)])),
    exclude: orderedRecord([...exclude]),
    renamed: named.flatMap(renamesOf),
  };
}

function columnKey({ schema, name }: SourceName, column: string): string {
  return JSON.stringify([schema ?? DEFAULT_SCHEMA, name, column]);
}

/** How `references` writes each published column. */
function referenceTargets(named: readonly Named[]): Map<string, string> {
  return new Map(
    named.flatMap(({ source, name, columns }) =>
      [...columns].map(
        ([column, as]) => [columnKey(source, column.name), `${name}.${as}`] as const,
      ),
    ),
  );
}

function draftTable(table: Named, withheld: Withheld, targets: Map<string, string>): TableConfig {
  const { source, name } = table;
  const isRenamed = name !== source.name;
  const needsSchema = isRenamed || source.schema !== DEFAULT_SCHEMA;
  const hidden = withheld.columns(source);
  const columns = source.columns.flatMap((column) => {
    const as = table.columns.get(column);
    return as === undefined ? [] : [[as, draftColumn(column, table, targets)] as const];
  });
  return {
    ...(needsSchema && source.schema !== undefined && { source_schema: source.schema }),
    ...(isRenamed && { source_name: source.name }),
    ...(source.description && { description: oneLine(source.description) }),
    columns: orderedRecord(columns),
    ...(hidden.size > 0 && { exclude: orderedRecord([...hidden]) }),
  };
}

function draftColumn(column: SourceColumn, of: Named, targets: Map<string, string>): ColumnConfig {
  const { type, primaryKey, nullable, references, unit, description } = column;
  const target = references && targets.get(columnKey(references.table, references.column));
  const unique = isKeptUnique(of.source, column.name);
  const isOnlyKey = primaryKey && [...of.columns.keys()].filter((c) => c.primaryKey).length === 1;
  return {
    type,
    ...(of.columns.get(column) !== column.name && { source_name: column.name }),
    ...(primaryKey && { primary_key: true }),
    ...(nullable === primaryKey && { nullable }),
    ...(unique !== isOnlyKey && { unique }),
    ...(target && { references: target }),
    ...(unit && { unit }),
    ...(description && { description: oneLine(description) }),
  };
}

function renamesOf({ source, name, columns }: Named): Rename[] {
  const table = sourceLabel(source);
  const renamed = [...columns]
    .filter(([column, as]) => as !== column.name)
    .map(([column, as]) => ({ table, column: column.name, name: as, reason: COLLIDES }));
  return name === source.name ? renamed : [{ table, name, reason: COLLIDES }, ...renamed];
}

function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, " ");
}
