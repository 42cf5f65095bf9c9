import { isSqliteName } from "../../src/catalog/source-label.ts";
import type { SourceTable } from "../../src/catalog/source-schema.ts";
import { foldName, quoteName } from "../../src/values/text.ts";
import { readColumns, type SchemaObject, whyUnspeakable } from "./schema-columns.ts";
import { type SchemaFile, textOf, withSchemaFile } from "./schema-file.ts";
import { readUniqueKeys, withReferences } from "./schema-keys.ts";
import { traceViews } from "./schema-views.ts";

const LOCK_WAIT_MS = 5000;

const DOES_NOT_LOAD = {
  table: "Weir's SQLite cannot load its definition, which may use a function that it lacks.",
  view: "The view does not compile: it names a table, column or function that is not there.",
};

/** Reads the structure of a SQLite file, which it opens read-only and never creates. */
export async function readSqliteSchema(path: string): Promise<SourceTable[]> {
  return withSchemaFile(path, LOCK_WAIT_MS, readSchema);
}

function readSchema(file: SchemaFile): SourceTable[] {
  const objects = listObjects(file);
  const whySideTable = sideTableJudge(file, objects);
  const views = new Map<SourceTable, string>();
  const tables = objects.map((object) => {
    const table = readTable(file, object, whyUnspeakable(object.name) ?? whySideTable(object));
    if (object.kind === "view") views.set(table, object.sql);
    return table;
  });
  return withReferences(file, traceViews(tables, views));
}

function listObjects(file: SchemaFile): SchemaObject[] {
  return file
    .rows(
      `SELECT CAST(name AS BLOB), CAST(sql AS BLOB), type = 'view', coalesce(rootpage, 0) = 0
       FROM src.sqlite_schema WHERE type IN ('table', 'view') ORDER BY name COLLATE NOCASE`,
    )
    .map(([name, sql, isView, hasNoPages]): SchemaObject => {
      const kind = isView ? "view" : hasNoPages ? "virtual" : "table";
      return { name: textOf(name), sql: textOf(sql), kind };
    })
    .filter(({ name }) => !isSqliteName(name));
}

/** Virtual tables, and the shadow tables that hold their copies of other tables' data. */
function sideTableJudge(file: SchemaFile, objects: readonly SchemaObject[]) {
  const names = (sql: string) => file.rows(sql).map(([name]) => foldName(textOf(name)));
  const shadows = new Set([
    ...names("SELECT CAST(name AS BLOB) FROM pragma_table_list WHERE type = 'shadow'"),
    // libSQL keeps a vector index in ordinary tables.
    ...names("SELECT CAST(name || '_shadow' AS BLOB) FROM src.sqlite_schema WHERE type = 'index'"),
    "libsql_vector_meta_shadow",
  ]);
  // SQLite cannot tell which tables belong to a module that it lacks, so the prefix has to do.
  const prefixes = objects
    .filter(({ name, kind }) => kind === "virtual" && !file.compiles(selectAll(name)))
    .map(({ name }) => `${foldName(name)}_`);

  return ({ name, kind }: SchemaObject): string | undefined => {
    if (kind === "virtual") return "A virtual table, such as a full-text index, copies other data.";
    const folded = foldName(name);
    if (shadows.has(folded) || (kind === "table" && prefixes.some((p) => folded.startsWith(p)))) {
      return "A shadow table holds the raw contents of an index or a virtual table.";
    }
    return file.compiles(selectAll(name)) ? undefined : DOES_NOT_LOAD[kind];
  };
}

function selectAll(name: string): string {
  return `SELECT * FROM src.${quoteName(name)}`;
}

function readTable(file: SchemaFile, object: SchemaObject, unusable?: string): SourceTable {
  const { name } = object;
  if (unusable) return { name, columns: [], uniqueKeys: [], unusable };
  const columns = readColumns(file, object);
  return { name, columns, uniqueKeys: readUniqueKeys(file, name, columns) };
}
