import type { RowWriter } from "../../src/snapshot/row-writer.ts";
import { CELL_DECODERS, type CellDecoder, type WireFormat } from "./cell-decoders.ts";
import type { CopyDataReader } from "./message-splitter.ts";

export type RowSink = Pick<RowWriter, "expect" | "cell" | "endRow">;

interface Field {
  readonly decode: CellDecoder;
  /** Whether the cell's size in the snapshot is its size on the wire. */
  readonly verbatim: boolean;
}

/** The signature, the flags and the length of an extension area, which servers leave empty. */
const FILE_HEADER_BYTES = 19;
const END_OF_DATA = -1;
const NULL_SIZE = -1;

/** Decodes `COPY … TO STDOUT (FORMAT binary)`. The protocol puts each row in a message of its own. */
export class CopyDecoder implements CopyDataReader {
  readonly #fields: readonly Field[];
  readonly #sink: RowSink;
  readonly #cellBytes: number;
  /** The file header shares a message with the first row. */
  #skip = FILE_HEADER_BYTES;

  /** `sink.expect` must throw for a size above `cellBytes`. */
  constructor(formats: readonly WireFormat[], sink: RowSink, cellBytes: number) {
    this.#fields = formats.map((format) => ({
      decode: CELL_DECODERS[format],
      verbatim: format === "text" || format === "bytea",
    }));
    this.#sink = sink;
    this.#cellBytes = cellBytes;
  }

  read(view: DataView, start: number, end: number): void {
    let at = start + this.#skip;
    this.#skip = 0;
    if (at === end) return;
    const count = view.getInt16(at);
    if (count === END_OF_DATA) return;
    if (count !== this.#fields.length) malformed();
    at += 2;
    const sink = this.#sink;
    for (const { decode, verbatim } of this.#fields) {
      const size = view.getInt32(at);
      at += 4;
      if (size === NULL_SIZE) {
        sink.cell(null, 0);
        continue;
      }
      if (verbatim) sink.expect(size);
      if (size < 0 || at + size > end) malformed();
      const value = decode(view, at, size);
      // Text that was made from another format is ASCII.
      sink.cell(value, verbatim ? size : typeof value === "string" ? value.length : 0);
      at += size;
    }
    if (at !== end) malformed();
    sink.endRow();
  }

  preview(view: DataView, start: number, end: number): void {
    let at = start + this.#skip + 2;
    for (const { verbatim } of this.#fields) {
      if (at + 4 > end) return;
      const size = view.getInt32(at);
      // Reading up to the oversized cell lets the sink refuse it by its column's name.
      if (verbatim && size > this.#cellBytes) this.read(view, start, end);
      at += 4 + Math.max(size, 0);
    }
  }
}

function malformed(): never {
  throw new RangeError("malformed COPY row");
}
