import Database from "libsql";
import type { Dependency, SourceTable } from "../../src/catalog/source-schema.ts";
import { foldName, quoteName, ROWID_NAMES } from "../../src/values/text.ts";
import { type Mentions, mentionsOf, parseDefinition, whyNotEvaluated } from "./schema-syntax.ts";
import { withInferredTypes } from "./schema-view-types.ts";

/** Table-valued functions that read nothing but their arguments. */
const PURE_MODULES = ["json_each", "json_tree"];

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

  function readsOf(select: string, mentions: Mentions, tables: readonly SourceTable[]) {
    if ([...mentions.tables].some(isBuiltIn)) return "untraceable";
    try {
      tables.forEach(createStandIn);
      return [...tables.flatMap((table) => rowsRead(table, mentions)), ...columnsRead(select)];
    } catch {
      // As with INDEXED BY, which stand-ins cannot honour: any column may be read.
      return tables.map(({ name }) => ({ table: { name } }));
    }
  }

  function traceView(view: SourceTable, sql: string): SourceTable {
    const definition = parseDefinition(sql);
    if (definition?.type !== "CreateViewStmt") return { ...view, reads: "untraceable" };
    const { select } = definition;
    const mentions = mentionsOf(select);
    const tables = [...mentions.tables].flatMap((name) => byName.get(name) ?? []);
    const inputs = tables.flatMap((table) => traced(table).columns);
    return {
      ...view,
      columns: withInferredTypes(view.columns, select, inputs),
      reads: readsOf(sql.slice(select.span.offset), mentions, tables),
      unusable: whyNotEvaluated(mentions),
    };
  }

  const done = new Map<SourceTable, SourceTable>();
  function traced(table: SourceTable): SourceTable {
    const sql = definitions.get(table);
    if (sql !== undefined && !table.unusable && !done.has(table)) {
      // Marked first, since a CTE may have the name of the view itself.
      done.set(table, table);
      done.set(table, traceView(table, sql));
    }
    return done.get(table) ?? table;
  }

  try {
    return schema.map(traced);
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
