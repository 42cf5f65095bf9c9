import type { SourceColumn, SourceTable } from "../../src/catalog/source-schema.ts";
import { foldName } from "../../src/values/text.ts";
import { type SchemaFile, textOf } from "./schema-file.ts";

/** The primary key, and every unique index that covers all rows and has plain columns only. */
export function readUniqueKeys(file: SchemaFile, table: string, columns: readonly SourceColumn[]) {
  const indexes = new Map<unknown, (string | undefined)[]>();
  const parts = file.rows(
    `SELECT list.seq, part.cid
     FROM pragma_index_list(?, 'src') AS list, pragma_index_info(list.name, 'src') AS part
     WHERE list."unique" AND NOT list.partial AND list.origin <> 'pk'
     ORDER BY list.seq, part.seqno`,
    table,
  );
  for (const [index, position] of parts) {
    indexes.set(index, [...(indexes.get(index) ?? []), columns[Number(position)]?.name]);
  }
  const primaryKey = columns.filter((column) => column.primaryKey).map(({ name }) => name);
  return [primaryKey, ...indexes.values()].filter(
    (key): key is string[] => key.length > 0 && !key.includes(undefined),
  );
}

/** Adds each foreign key whose target exists. SQLite checks neither that nor its spelling. */
export function withReferences(file: SchemaFile, schema: readonly SourceTable[]): SourceTable[] {
  const byName = new Map(schema.map((table) => [foldName(table.name), table]));

  function keyColumnAt({ name }: SourceTable, position: number): unknown {
    const sql = `SELECT CAST(name AS BLOB) FROM pragma_table_xinfo(?, 'src') WHERE pk = ${position + 1}`;
    return file.rows(sql, name)[0]?.[0] ?? null;
  }

  function targetOf(tableName: string, columnName: unknown, position: unknown) {
    const table = byName.get(foldName(tableName));
    if (!table || table.unusable) return undefined;
    // A foreign key that names no column means the primary key, in that key's order.
    const named = columnName ?? keyColumnAt(table, Number(position));
    const column = table.columns.find(({ name }) => foldName(name) === foldName(textOf(named)));
    return column && { table: { name: table.name }, column: column.name };
  }

  return schema.map((table) => {
    if (table.unusable) return table;
    const references = new Map<string, SourceColumn["references"]>();
    const keys = file.rows(
      `SELECT CAST("from" AS BLOB), CAST("table" AS BLOB), CAST("to" AS BLOB), seq
       FROM pragma_foreign_key_list(?, 'src')`,
      table.name,
    );
    for (const [from, targetTable, targetColumn, position] of keys) {
      const target = targetOf(textOf(targetTable), targetColumn, position);
      if (target) references.set(foldName(textOf(from)), target);
    }
    const columns = table.columns.map((column) => ({
      ...column,
      references: references.get(foldName(column.name)),
    }));
    return { ...table, columns };
  });
}
