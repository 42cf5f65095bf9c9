import Database from "libsql";
import type { Dependency, SourceTable } from "../../src/catalog/source-schema.ts";
import { foldName, quoteName } from "../../src/values/text.ts";
import { type Mentions, mentionsOf, parseDefinition, whyNotEvaluated } from "./schema-syntax.ts";

/** Table-valued functions that read nothing but their arguments. */
const PURE_MODULES = ["json_each", "json_tree"];
const ROWID_NAMES = ["rowid", "_rowid_", "oid"];

type Instruction = [address: number, opcode: string, p1: number, p2: number, p3: number];

/**
 * Finds what each view reads directly. SQLite itself names the columns: it compiles the view's
 * `SELECT` over empty, keyless stand-ins, in which other views are tables too.
 */
export function traceViews(
  schema: readonly SourceTable[],
  definitions: ReadonlyMap<SourceTable, string>,
): SourceTable[] {
  const byName = new Map(schema.map((table) => [foldName(table.name), table]));
  const database = new Database(":memory:");
  const rows = (sql: string) => database.prepare(sql).raw().all() as unknown[][];
  const modules = new Set(rows("SELECT name FROM pragma_module_list").flat());
  const standIns = new Map<number, SourceTable>();
  const created = new Set<SourceTable>();

  function createStandIn(table: SourceTable): void {
    if (created.has(table)) return;
    created.add(table);
    const columns = table.columns.map(({ name }) => quoteName(name));
    database.exec(`CREATE TABLE ${quoteName(table.name)} (${columns.join(", ")})`);
    const [[rootPage] = []] = rows("SELECT max(rootpage) FROM sqlite_schema");
    standIns.set(Number(rootPage), table);
  }

  function columnsRead(select: string): Dependency[] {
    const program = rows(`EXPLAIN ${select}`) as Instruction[];
    const opened = program.filter(([, opcode]) => opcode === "OpenRead" || opcode === "ReopenIdx");
    return program
      .filter(([, opcode]) => opcode === "Column")
      .flatMap(([, , cursor, position]) =>
        opened
          .filter(([, , openedCursor]) => openedCursor === cursor)
          .flatMap(([, , , rootPage]) => standIns.get(rootPage) ?? [])
          .map(({ name, columns }) => ({ table: { name }, column: columns[position]?.name })),
      );
  }

  /** Such as `sqlite_schema`, `pragma_table_info` or `fsdir`. Any other unknown name is a CTE. */
  function isBuiltIn(name: string): boolean {
    if (byName.has(name) || PURE_MODULES.includes(name)) return false;
    return modules.has(name) || /^(sqlite|pragma)_/.test(name);
  }

  function trace(sql: string): Pick<SourceTable, "reads" | "unusable"> {
    const definition = parseDefinition(sql);
    if (definition?.type !== "CreateViewStmt") return { reads: "untraceable" };
    const mentions = mentionsOf(definition.select);
    const unusable = whyNotEvaluated(mentions);
    if (unusable) return { unusable };
    if ([...mentions.tables].some(isBuiltIn)) return { reads: "untraceable" };
    const tables = [...mentions.tables].flatMap((name) => byName.get(name) ?? []);
    try {
      tables.forEach(createStandIn);
      const columns = columnsRead(sql.slice(definition.select.span.offset));
      return { reads: [...tables.flatMap((table) => rowsRead(table, mentions)), ...columns] };
    } catch {
      // As with INDEXED BY, which stand-ins cannot honour: any column may be read.
      return { reads: tables.map(({ name }) => ({ table: { name } })) };
    }
  }

  try {
    return schema.map((table) => {
      const sql = definitions.get(table);
      return sql === undefined || table.unusable ? table : { ...table, ...trace(sql) };
    });
  } finally {
    database.close();
  }
}

/** A table's rows, and its primary key too if the view may reach that as `rowid`. */
function rowsRead({ name, columns }: SourceTable, mentions: Mentions): Dependency[] {
  const readsRowid = ROWID_NAMES.some((alias) => mentions.columns.has(alias));
  const keys = columns.filter((column) => readsRowid && column.primaryKey);
  return [null, ...keys.map((key) => key.name)].map((column) => ({ table: { name }, column }));
}
