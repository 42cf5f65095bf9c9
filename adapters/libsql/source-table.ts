import type { CatalogTable } from "../../src/catalog/catalog.ts";
import { decodeCell, safeCell } from "../../src/snapshot/cells.ts";
import { type Connection, isFault, readValue } from "../../src/snapshot/connection.ts";
import { rowidName } from "../../src/snapshot/snapshot.ts";
import type { Affinity, LiveColumn, LiveTable } from "../../src/snapshot/source-reader.ts";
import { foldName, quoteName } from "../../src/values/text.ts";

/** The schema name that the source is attached under. */
export const SOURCE_SCHEMA = "src";

export interface SqliteTable extends LiveTable {
  /** Its qualified name. */
  readonly from: string;
  /** A name for its rowid, if it is an ordinary table that has one. */
  readonly rowid: string | undefined;
  /** Whether some index ranks its rows by a column that is not published. */
  readonly hasHiddenOrder: boolean;
}

/** The types that `CREATE TABLE … AS` declares for each affinity. */
const AFFINITIES: Readonly<Record<string, Affinity>> = {
  INT: "INTEGER",
  REAL: "REAL",
  NUM: "NUMERIC",
  TEXT: "TEXT",
};

/** The text of a table's definition and of its indexes. Undefined if there is no such table. */
export function definitionOf(connection: Connection, table: CatalogTable): string | undefined {
  const sql = `SELECT group_concat(type || hex(sql)) FROM ${SOURCE_SCHEMA}.sqlite_schema
    WHERE tbl_name = ? COLLATE NOCASE AND type <> 'trigger'`;
  return readValue(connection, sql, [table.sourceName])?.toString();
}

/** Asks SQLite how a table behaves, since declared types mislead. Undefined if it cannot be read. */
export function inspectTable(connection: Connection, table: CatalogTable): SqliteTable | undefined {
  const from = `${SOURCE_SCHEMA}.${quoteName(table.sourceName)}`;
  const pragma = (columns: string, name: string, of: string) =>
    connection
      .prepare(`SELECT ${columns} FROM pragma_${name}(?, '${SOURCE_SCHEMA}')`)
      .rows([of])
      .map((row) => row.map(decodeCell));
  const declared = unlessBroken(() =>
    pragma(`${safeCell("name")}, pk`, "table_xinfo", table.sourceName),
  );
  if (!declared?.length) return undefined;

  const published = new Map(table.columns.map((it) => [foldName(it.sourceName), it.name]));
  const publishedName = (name: unknown) => published.get(foldName(String(name ?? "")));
  const columns = new Map<string, LiveColumn>();
  for (const [sourceName] of declared) {
    const name = publishedName(sourceName);
    if (name === undefined) continue;
    const column = unlessBroken(() => inspectColumn(connection, from, String(sourceName)));
    if (column) columns.set(name, column);
  }

  const stored = `SELECT 1 FROM ${SOURCE_SCHEMA}.sqlite_schema
    WHERE name = ? COLLATE NOCASE AND type = 'table' AND rootpage > 0`;
  const retainable = readValue(connection, stored, [table.sourceName]) !== undefined;
  const indexList = pragma(
    `${safeCell("name")}, origin = 'pk', partial`,
    "index_list",
    table.sourceName,
  );
  const indexed = indexList.map(([name, , partial]) => ({
    partial,
    terms: pragma(safeCell("name"), "index_info", String(name)).map(([it]) => publishedName(it)),
  }));
  const indexes = indexed.filter(({ partial }) => !partial).map(({ terms }) => leading(terms));
  const hasHiddenOrder = indexed.some(({ terms }) => terms.includes(undefined));
  const rowid = rowidName(declared.map(([name]) => ({ name: String(name) })));
  const hasRowid =
    retainable && unlessBroken(() => connection.prepare(`SELECT ${rowid} FROM ${from}`));
  // A primary key that needs no index of its own is the rowid.
  const keyIsRowid = retainable && !indexList.some(([, isKey]) => isKey);
  const key = keyIsRowid ? declared.find(([, position]) => position === 1n)?.[0] : undefined;
  const integerKey = key === undefined ? undefined : publishedName(key);
  return {
    from,
    columns,
    indexes,
    integerKey,
    retainable,
    hasHiddenOrder,
    rowid: hasRowid ? rowid : undefined,
  };
}

function inspectColumn(connection: Connection, from: string, name: string): LiveColumn {
  const empty = `SELECT ${quoteName(name)} AS x FROM ${from} WHERE 0`;
  const compare = `SELECT x = 'A', x = 'a ' FROM (${empty} UNION ALL SELECT 'a')`;
  const [ignoresCase, ignoresPadding] = connection.prepare(compare).rows()[0] ?? [];
  connection.exec(`CREATE TABLE main.affinity AS ${empty}`);
  const type = readValue(connection, "SELECT type FROM pragma_table_info('affinity', 'main')");
  connection.exec("DROP TABLE main.affinity");
  const affinity = AFFINITIES[String(type)] ?? "BLOB";
  // IN takes the last arm's affinity, and converts the number to text only if that has none.
  const converts = `SELECT CAST(1 AS TEXT) IN (SELECT 1 UNION ALL ${empty})`;
  return {
    affinity,
    computed: affinity === "BLOB" && readValue(connection, converts) === 1n,
    collation: ignoresCase ? "NOCASE" : ignoresPadding ? "RTRIM" : "BINARY",
  };
}

const COUNTED_ROWS = 500;
const TYPICAL_ROW_BYTES = 64;

/** Counts a small table, and judges a larger one by its rowids or else by the file's size. */
export function estimateRows(connection: Connection, table: SqliteTable, fileBytes: number) {
  const { from, rowid, retainable } = table;
  if (!retainable) return undefined;
  const count = `SELECT count(*) FROM (SELECT 1 FROM ${from} LIMIT ${COUNTED_ROWS})`;
  const counted = Number(readValue(connection, count));
  if (counted < COUNTED_ROWS) return counted;
  const span = `SELECT 1.0 + (SELECT max(${rowid}) FROM ${from}) - (SELECT min(${rowid}) FROM ${from})`;
  const spanned = rowid ? Number(readValue(connection, span)) : Number.POSITIVE_INFINITY;
  return spanned < fileBytes / 4 ? spanned : Math.max(counted, fileBytes / TYPICAL_ROW_BYTES);
}

function leading(names: readonly (string | undefined)[]): string[] {
  const end = names.indexOf(undefined);
  return names.slice(0, end < 0 ? undefined : end).filter((name) => name !== undefined);
}

/** A view may no longer compile, and a column may need a function or collation that libSQL lacks. */
function unlessBroken<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch (error) {
    if (isFault(error, "sql")) return undefined;
    throw error;
  }
}
