import { WeirError } from "../../src/errors.ts";
import { readValue } from "../../src/snapshot/connection.ts";
import { findOversized, measure, type Population } from "../../src/snapshot/measure.ts";
import { redeclare } from "../../src/snapshot/redeclare.ts";
import { keepsEveryRow, renderFilter } from "../../src/snapshot/row-filter.ts";
import { inRowidRanges, type Step } from "../../src/snapshot/rowid-ranges.ts";
import { rowidName, SNAPSHOT_SCHEMA } from "../../src/snapshot/snapshot.ts";
import { PAGE_BYTES } from "../../src/snapshot/snapshot-store.ts";
import { cellTooLarge, requireWithin, tooManyRows } from "../../src/snapshot/source-limits.ts";
import type { CopyRequest, CopyUsage } from "../../src/snapshot/source-reader.ts";
import { quoteName } from "../../src/values/text.ts";
import type { SqlValue } from "../../src/values/typed-value.ts";
import type { SqliteTable } from "./source-table.ts";

/** Room for a row's header and for slack in its page. */
const ROW_OVERHEAD_BYTES = 16;

export interface CopyOptions {
  readonly measureFirst: boolean;
  readonly fileBytes: number;
}

/**
 * Copies inside SQLite, many times faster than passing rows through JavaScript, and accounts for
 * the copy afterwards. `LIMIT` bounds its rows meanwhile, and a page limit its size: hitting that
 * is a `full` fault, after which the job is tried again with `measureFirst`.
 */
export function copyAtOnce(
  request: CopyRequest,
  source: SqliteTable,
  options: CopyOptions,
): CopyUsage {
  const { connection, filter, budget, table, target } = request;
  const bindings: SqlValue[] = [];
  const where = renderFilter(filter, (column) => sourceColumn(request, column), bindings);
  const rest = `FROM ${source.from} WHERE ${where} LIMIT ?`;
  bindings.push(BigInt(budget.rows + 1));

  if (keepsEveryRow(filter) && (source.estimatedRows ?? 0) > budget.rows) {
    const { rows } = measure(connection, { from: `(SELECT 1 ${rest})`, bindings }, []);
    if (rows > budget.rows) throw tooManyRows(table.name);
  }
  if (options.measureFirst) {
    const from = `(SELECT ${selectList(request)} ${rest})`;
    enforce(request, measureCopied(request, source, { from, bindings }));
  }

  const sql = `${insertInto(request)} ${selectInSafeOrder(request, source, where)}`;
  const insert = () => connection.prepare(sql).run(bindings);
  const cannotOverflow = source.retainable && options.fileBytes <= budget.bytes;
  const rows = withValuesUnconverted(request, source, () =>
    cannotOverflow || options.measureFirst ? insert() : withPageLimit(request, insert),
  );
  if (rows > budget.rows) throw tooManyRows(table.name);
  return enforce(request, measureCopied(request, source, { from: target, rows }));
}

/** Copies a whole table range by range. `step` must throw if the source has changed. */
export async function copyInSteps(
  request: CopyRequest,
  source: SqliteTable,
  pause: () => Promise<void>,
  step: Step,
): Promise<CopyUsage> {
  const { connection, target, table, columns, filter } = request;
  const { rowid, from } = source;
  const targetRowid = rowidName(table.columns);
  if (!rowid || !targetRowid) throw new WeirError("source_unavailable");
  const keepsRowids = columns.some((column) => column === source.integerKey);
  const bindings: SqlValue[] = [];
  const where = renderFilter(filter, (column) => sourceColumn(request, column), bindings);
  const insert = `${insertInto(request)} SELECT ${selectList(request)} FROM ${from} NOT INDEXED
    WHERE ${where} AND ${rowid} BETWEEN ? AND ?`;
  const added = `(SELECT * FROM ${target} WHERE ${targetRowid} >= ?)`;
  let total: CopyUsage = { rows: 0, columnBytes: columns.map(() => 0) };
  await inRowidRanges({ connection, from: () => from, rowid, pause, step }, (range) => {
    const rows = connection.prepare(insert).run([...bindings, ...range]);
    const first = keepsRowids ? range[0] : BigInt(total.rows + 1);
    const part = measureCopied(request, source, { from: added, bindings: [first], rows });
    const columnBytes = part.columnBytes.map((bytes, at) => bytes + (total.columnBytes[at] ?? 0));
    total = enforce(request, { rows: total.rows + rows, columnBytes });
  });
  return total;
}

function sourceColumn({ table }: CopyRequest, column: string): string {
  return quoteName(table.columns.find(({ name }) => name === column)?.sourceName ?? column);
}

function selectList(request: CopyRequest): string {
  const list = request.columns.map((it) => `${sourceColumn(request, it)} AS ${quoteName(it)}`);
  return list.join(", ") || "NULL";
}

function insertInto(request: CopyRequest): string {
  const { target, columns, table } = request;
  const names = columns.length > 0 ? columns : table.columns.slice(0, 1).map(({ name }) => name);
  return `INSERT INTO ${target} (${names.map(quoteName).join(", ")})`;
}

/** Read through an index, rows would keep its order, and so show how a hidden column ranks them. */
function selectInSafeOrder(request: CopyRequest, source: SqliteTable, where: string): string {
  const { from, rowid, hasHiddenOrder } = source;
  const list = selectList(request);
  const rest = `WHERE ${where} LIMIT ?`;
  if (!hasHiddenOrder || request.columns.length === 0) return `SELECT ${list} FROM ${from} ${rest}`;
  if (!rowid) {
    const everyColumn = request.columns.map((_, index) => `${index + 1} COLLATE BINARY`).join(", ");
    return `SELECT * FROM (SELECT ${list} FROM ${from} ${rest}) ORDER BY ${everyColumn}`;
  }
  const chosen = keepsEveryRow(request.filter)
    ? rest
    : `WHERE ${rowid} IN (SELECT ${rowid} FROM ${from} ${rest})`;
  return `SELECT ${list} FROM ${from} NOT INDEXED ${chosen}`;
}

/** Accounts for some of a copy's rows, and refuses an oversized value among them. */
function measureCopied(request: CopyRequest, source: SqliteTable, population: Population) {
  const { connection, table, budget } = request;
  const columns = request.columns.map((column) => ({
    sql: quoteName(column),
    affinity: column === source.integerKey ? undefined : source.columns.get(column)?.affinity,
  }));
  const usage = measure(connection, population, columns);
  const oversized = findOversized(connection, population, columns, usage, budget.cellBytes);
  const column = request.columns[oversized];
  if (column !== undefined) throw cellTooLarge(table.name, column);
  return usage;
}

function enforce({ table, budget }: CopyRequest, usage: CopyUsage): CopyUsage {
  requireWithin(budget, table.name, usage);
  return usage;
}

/**
 * A view's column can compare as INTEGER and still yield `3.0`, which a table would store as `3`
 * and then divide as an integer. So its copy is filled while its columns have no type.
 */
function withValuesUnconverted<T>(request: CopyRequest, source: SqliteTable, work: () => T): T {
  const { connection, columns } = request;
  const narrows = (column: string) =>
    ["INTEGER", "NUMERIC"].includes(source.columns.get(column)?.affinity ?? "");
  if (source.retainable || !columns.some(narrows)) return work();
  const { name } = request.table;
  const declare = (sql: string) => redeclare(connection, { name, table: name, sql });
  const findTyped = `SELECT sql FROM ${SNAPSHOT_SCHEMA}.sqlite_schema WHERE name = ?`;
  const typed = String(readValue(connection, findTyped, [name]));
  declare(`CREATE TABLE ${quoteName(name)} (${columns.map(quoteName).join(", ")})`);
  try {
    return work();
  } finally {
    declare(typed);
  }
}

function withPageLimit<T>({ connection, budget }: CopyRequest, work: () => T): T {
  const pages = (pragma: string) =>
    Number(readValue(connection, `PRAGMA ${SNAPSHOT_SCHEMA}.${pragma}`));
  const allowed = Math.ceil((budget.bytes + budget.rows * ROW_OVERHEAD_BYTES) / PAGE_BYTES);
  const limit = pages("page_count") - pages("freelist_count") + allowed;
  connection.exec(`PRAGMA ${SNAPSHOT_SCHEMA}.max_page_count = ${limit}`);
  try {
    return work();
  } finally {
    connection.exec(`PRAGMA ${SNAPSHOT_SCHEMA}.max_page_count = ${2 ** 31}`);
  }
}
