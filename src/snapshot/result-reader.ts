import type { Limits } from "../config/limits.ts";
import { limitExceeded, WeirError } from "../errors.ts";
import type { Plan } from "../planner/plan.ts";
import { randomId } from "../random-id.ts";
import { byteLength, quoteName } from "../values/text.ts";
import { type SqlValue, type TypedValue, toTypedValue } from "../values/typed-value.ts";
import { decodeCell, safeCell } from "./cells.ts";
import type { Probe } from "./column-probe.ts";
import { type Connection, isFault, readValue } from "./connection.ts";
import type { JobResult } from "./job.ts";
import type { NamedValues } from "./operands.ts";

const MAX_RESULT_TABLES = 32;

/** What a reply holds besides its rows, column names and table names, generously. */
const ENVELOPE_BYTES = 256;

/** Aggregates and window functions whose value depends on the order of equal rows. */
const ORDER_SENSITIVE =
  /^(group_concat|string_agg|jsonb?_group_.*|row_number|ntile|lag|lead|\w+_value)$/;

/** A table that rows are collected in, with the statements that fill and read it. */
interface ResultTable {
  readonly name: string;
  readonly insert: string;
  readonly select: string;
  readonly totalSize: string;
}

/**
 * Runs caller SQL and reads its rows within the result limits. Wrapping a statement in a subquery
 * can change its values' types, and stepping through it reads far ahead. So it is inserted into an
 * untyped table whose checks stop it at the first row too many or too large.
 */
export class ResultReader {
  readonly #connection: Connection;
  readonly #limits: Limits;
  readonly #prefix = randomId();
  readonly #tables = new Map<string, ResultTable>();
  #threads = 0;

  /** `connection` sees the snapshots, and has never had a source attached. */
  constructor(connection: Connection, limits: Limits) {
    this.#connection = connection;
    this.#limits = limits;
  }

  /** Refuses a result by its columns alone, before any source is read. */
  checkColumns(columns: readonly string[]): void {
    const { result_columns, result_column_name_bytes } = this.#limits;
    if (columns.length > result_columns) throw tooManyColumns(this.#limits);
    const long = columns.findIndex((name) => byteLength(name) > result_column_name_bytes);
    if (long >= 0) {
      const hint = `The name of column ${long + 1} is over ${result_column_name_bytes} bytes. Give it a short alias with AS.`;
      throw limitExceeded("compute/result_column_name_bytes", hint);
    }
  }

  read(plan: Plan, probe: Probe, values: NamedValues, limit: number): Omit<JobResult, "sources"> {
    const columns = probe.resultColumns;
    const table = this.#tableFor(columns.length, limit);
    const body = plan.clocked ?? plan.lifted?.statement ?? plan.statement;
    // A LIMIT lets SQLite keep only the top rows of a sort.
    const statement = `${body}\n${plan.acceptsLimit ? `LIMIT ${limit + 1}` : ""}`;
    this.#allowThreads(![...probe.functions].some((name) => ORDER_SENSITIVE.test(name)));
    try {
      const truncated = this.#collect(`${table.insert} ${statement}`, values);
      const tables = plan.tables.map((need) => need.table);
      const envelope = JSON.stringify([columns.map((name) => ({ name, type: "dynamic" })), tables]);
      const room = this.#limits.result_bytes - byteLength(envelope) - ENVELOPE_BYTES;
      return { columns, truncated, ...this.#encode(table, limit, room) };
    } finally {
      this.#connection.prepare(`DELETE FROM main.${table.name}`).run();
    }
  }

  /** Returns whether there were more rows than the limit. */
  #collect(insert: string, values: NamedValues): boolean {
    try {
      this.#connection.prepare(insert).run(values);
      return false;
    } catch (error) {
      if (!isFault(error, "constraint")) throw error;
      if (error.driverText.endsWith("row_count")) return true;
      throw error.driverText.endsWith("cell_size") ? this.#cellTooLarge() : this.#rowTooLarge();
    }
  }

  #encode(table: ResultTable, limit: number, room: number) {
    const { result_row_bytes, result_cell_bytes } = this.#limits;
    const mayOverflow = limit * result_row_bytes > room;
    if (mayOverflow && Number(readValue(this.#connection, table.totalSize)) > room) {
      throw this.#resultTooLarge();
    }
    let rowsBytes = 1;
    const rows = this.#connection
      .prepare(table.select)
      .rows()
      .map((cells) => {
        const row = cells.map(typedCell);
        const bytes = sizeAsJson(row);
        if (bytes > result_cell_bytes && row.some((cell) => sizeAsJson(cell) > result_cell_bytes)) {
          throw this.#cellTooLarge();
        }
        if (bytes > result_row_bytes) throw this.#rowTooLarge();
        rowsBytes += bytes + 1;
        if (rowsBytes > room) throw this.#resultTooLarge();
        return row;
      });
    return { rows, rowsBytes: Math.max(rowsBytes, "[]".length) };
  }

  #tableFor(width: number, limit: number): ResultTable {
    const name = quoteName(`${this.#prefix}_${width}_${limit}`);
    const known = this.#tables.get(name);
    if (known) return known;
    if (this.#tables.size >= MAX_RESULT_TABLES) {
      for (const old of this.#tables.keys()) this.#connection.exec(`DROP TABLE main.${old}`);
      this.#tables.clear();
    }
    const cells = Array.from({ length: width }, (_, index) => `c${index}`);
    const sizes = cells.map((cell) => `ifnull(octet_length(${cell}), 0)`);
    const { result_cell_bytes, result_row_bytes } = this.#limits;
    // A value's own size is a lower bound on its encoded size, which is checked when it is read.
    this.#connection.exec(`CREATE TABLE main.${name} (
      n INTEGER PRIMARY KEY, ${cells.join(", ")},
      CONSTRAINT row_count CHECK (n <= ${limit}),
      CONSTRAINT cell_size CHECK (${sizes.map((size) => `${size} <= ${result_cell_bytes}`).join(" AND ")}),
      CONSTRAINT row_size CHECK (${sizes.join(" + ")} <= ${result_row_bytes})
    )`);
    const table = {
      name,
      insert: `INSERT OR FAIL INTO main.${name} (${cells.join(", ")})`,
      select: `SELECT ${cells.map(safeCell).join(", ")} FROM main.${name} ORDER BY n`,
      totalSize: `SELECT total(${sizes.join(" + ")}) FROM main.${name}`,
    };
    this.#tables.set(name, table);
    return table;
  }

  /** Helper threads take a third off a large sort, but do not keep equal rows in order. */
  #allowThreads(allowed: boolean): void {
    const threads = allowed ? 2 : 0;
    if (threads !== this.#threads) this.#connection.exec(`PRAGMA threads = ${threads}`);
    this.#threads = threads;
  }

  #cellTooLarge(): WeirError {
    const hint = `A result value is over ${this.#limits.result_cell_bytes} bytes as JSON. Shorten it with substr().`;
    return limitExceeded("compute/result_cell_bytes", hint);
  }

  #rowTooLarge(): WeirError {
    const hint = `A result row is over ${this.#limits.result_row_bytes} bytes as JSON. Select fewer or shorter values.`;
    return limitExceeded("compute/result_row_bytes", hint);
  }

  #resultTooLarge(): WeirError {
    const hint = `The result is over ${this.#limits.result_bytes} bytes as JSON. Ask for fewer rows or shorter values.`;
    return limitExceeded("compute/result_bytes", hint);
  }
}

export function tooManyColumns({ result_columns }: Limits): WeirError {
  return limitExceeded("compute/result_columns", `Select at most ${result_columns} columns.`);
}

function sizeAsJson(value: unknown): number {
  return byteLength(JSON.stringify(value));
}

function typedCell(cell: SqlValue, index: number): TypedValue {
  const value = decodeCell(cell);
  if (value === undefined) {
    const hint = `Column ${index + 1} holds text that is not valid UTF-8. Read it with hex() or CAST it AS BLOB.`;
    throw new WeirError("result_encoding_unavailable", { hint });
  }
  if (typeof value === "number" && !Number.isFinite(value)) {
    const hint = `Column ${index + 1} holds an infinite real, which JSON cannot carry. CAST it AS TEXT, or filter it out.`;
    throw new WeirError("result_encoding_unavailable", { hint });
  }
  return toTypedValue(value);
}
