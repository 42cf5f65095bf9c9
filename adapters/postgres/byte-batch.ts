import type { StorageClass } from "../../src/catalog/catalog.ts";
import { type InsertBatch, insertValues } from "../../src/snapshot/row-writer.ts";
import type { CopyRequest } from "../../src/snapshot/source-reader.ts";
import { quoteName } from "../../src/values/text.ts";

/** Enough for the largest cell that the limits allow. */
const SIZE_BITS = 27;
const SIZE_RANGE = 2 ** SIZE_BITS;

/**
 * The text and blobs of one batch of rows, end to end. Making and binding a string costs three
 * times as much as having SQLite cut it from one blob, so each such cell is bound as a number
 * that says where its bytes lie.
 */
export class ByteBatch {
  /** Both are replaced when the batch grows: read them after {@link reserve}. */
  bytes = new Uint8Array(1024);
  view = new DataView(this.bytes.buffer);
  /** The first byte is spare, since SQLite makes NULL of any part of an empty blob. */
  length = 1;

  /** Makes room for `size` more bytes, and returns where they start. */
  reserve(size: number): number {
    const start = this.length;
    this.length += size;
    if (this.length > this.bytes.length) {
      const larger = new Uint8Array(2 * this.length);
      larger.set(this.bytes);
      this.bytes = larger;
      this.view = new DataView(larger.buffer);
    }
    return start;
  }

  /** The cell that stands for everything from `start` on. */
  cellFrom(start: number): number | bigint {
    const size = this.length - start;
    const cell = (start + 1) * SIZE_RANGE + size;
    return cell <= Number.MAX_SAFE_INTEGER
      ? cell
      : BigInt(start + 1) * BigInt(SIZE_RANGE) + BigInt(size);
  }

  /** Inserts rows whose TEXT and BLOB cells come from {@link cellFrom}, and empties the batch. */
  inserter(request: CopyRequest, classes: readonly StorageClass[]): InsertBatch {
    if (!classes.includes("TEXT") && !classes.includes("BLOB")) return insertValues(request);
    const { connection, target, columns } = request;
    const selected = classes.map((storage, index) => {
      const cell = `column${index + 1}`;
      const bytes = `substr(?1, ${cell} >> ${SIZE_BITS}, ${cell} & ${SIZE_RANGE - 1})`;
      if (storage === "TEXT") return `CAST(${bytes} AS TEXT)`;
      return storage === "BLOB" ? bytes : cell;
    });
    const insert = `INSERT INTO ${target} (${columns.map(quoteName).join()}) SELECT ${selected.join()}`;
    const row = `(${columns.map(() => "?").join()})`;
    let statement = { rows: 0, sql: "" };
    return (cells, rows) => {
      if (statement.rows !== rows) {
        statement = { rows, sql: `${insert} FROM (VALUES ${Array(rows).fill(row).join()})` };
      }
      cells.unshift(this.bytes.subarray(0, this.length));
      connection.prepare(statement.sql).run(cells);
      this.length = 1;
    };
  }
}
