import { byteLength, quoteName } from "../values/text.ts";
import type { SqlValue } from "../values/typed-value.ts";
import { cellTooLarge, MINIMUM_CELL_BYTES, tooManyBytes, tooManyRows } from "./source-limits.ts";
import type { CopyRequest, CopyUsage } from "./source-reader.ts";

const BATCH_CELLS = 900;
const BATCH_BYTES = 256 * 1024;

/** Inserts a batch of `rows` rows, whose cells lie one after another. */
export type InsertBatch = (cells: SqlValue[], rows: number) => void;

/** Fills a snapshot table from a stream of cells, and enforces the copy's budget as it goes. */
export class RowWriter {
  readonly #request: CopyRequest;
  readonly #insert: InsertBatch;
  readonly #columnBytes: number[];
  #batchRows: number;
  #cells: SqlValue[] = [];
  #column = 0;
  #pendingRows = 0;
  #rows = 0;
  #bytes = 0;
  #flushedBytes = 0;

  constructor(request: CopyRequest, insert: InsertBatch = insertValues(request)) {
    this.#request = request;
    this.#insert = insert;
    this.#batchRows = Math.ceil(BATCH_CELLS / Math.max(1, request.columns.length));
    this.#columnBytes = request.columns.map(() => 0);
  }

  /** Refuses an oversized value by its length alone, before the reader has buffered it. */
  expect(size: number): void {
    const { budget, table, columns } = this.#request;
    if (size > budget.cellBytes) throw cellTooLarge(table.name, columns[this.#column] ?? "");
  }

  /** Adds the row's next cell. Pass `size`, in bytes, for text if it is already known. */
  cell(value: SqlValue, size: number = sizeOf(value)): void {
    this.expect(size);
    const bytes = Math.max(size, MINIMUM_CELL_BYTES);
    this.#columnBytes[this.#column] = (this.#columnBytes[this.#column] ?? 0) + bytes;
    this.#bytes += bytes;
    this.#column++;
    this.#cells.push(value);
  }

  endRow(): void {
    const { budget, table } = this.#request;
    if (this.#column === 0) this.#bytes += MINIMUM_CELL_BYTES;
    this.#column = 0;
    if (++this.#rows > budget.rows) throw tooManyRows(table.name);
    if (this.#bytes > budget.bytes) throw tooManyBytes(table.name);
    this.#pendingRows++;
    if (this.#bytes - this.#flushedBytes > BATCH_BYTES) {
      // Each size of batch compiles a statement of its own, so it only ever shrinks, and by half.
      this.#batchRows = Math.ceil(this.#pendingRows / 2);
    }
    if (this.#pendingRows >= this.#batchRows) this.#flush();
  }

  finish(): CopyUsage {
    this.#flush();
    return { rows: this.#rows, columnBytes: this.#columnBytes };
  }

  #flush(): void {
    if (this.#pendingRows === 0) return;
    this.#insert(this.#cells, this.#pendingRows);
    this.#cells = [];
    this.#pendingRows = 0;
    this.#flushedBytes = this.#bytes;
  }
}

/** Binds each cell as it is. */
export function insertValues({ connection, target, columns, table }: CopyRequest): InsertBatch {
  // A NULL in any column keeps the row count; in an integer key it takes the next number.
  const names = columns.length > 0 ? columns : table.columns.slice(0, 1).map(({ name }) => name);
  const row = `(${columns.length > 0 ? columns.map(() => "?").join(",") : "NULL"})`;
  const into = `INSERT INTO ${target} (${names.map(quoteName).join(",")})`;
  return (cells, rows) => {
    connection.prepare(`${into} VALUES ${Array(rows).fill(row).join(",")}`).run(cells);
  };
}

function sizeOf(value: SqlValue): number {
  if (typeof value === "string") return byteLength(value);
  return value instanceof Uint8Array ? value.length : 0;
}
