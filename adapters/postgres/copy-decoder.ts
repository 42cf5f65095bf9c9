import type { RowWriter } from "../../src/snapshot/row-writer.ts";
import type { ByteBatch } from "./byte-batch.ts";
import { BYTE_DECODERS, type ByteDecoder } from "./byte-decoders.ts";
import type { CopyDataReader } from "./message-splitter.ts";
import { NUMBER_DECODERS, type NumberDecoder } from "./number-decoders.ts";

export type RowSink = Pick<RowWriter, "expect" | "cell" | "endRow">;

/** The binary formats that Weir reads. The server converts every other type to one of them. */
export type WireFormat = keyof typeof NUMBER_DECODERS | keyof typeof BYTE_DECODERS;

type Field =
  | { readonly kind: "number"; readonly decode: NumberDecoder }
  /** A `verbatim` cell has the same size in the snapshot as on the wire. */
  | { readonly kind: "verbatim" | "formatted"; readonly decode: ByteDecoder };

/** The signature, the flags and the length of an extension area, which servers leave empty. */
const FILE_HEADER_BYTES = 19;
const END_OF_DATA = -1;
const NULL_SIZE = -1;

/** Decodes `COPY … TO STDOUT (FORMAT binary)`. The protocol puts each row in a message of its own. */
export class CopyDecoder implements CopyDataReader {
  readonly #fields: readonly Field[];
  readonly #sink: RowSink;
  readonly #batch: ByteBatch;
  readonly #cellBytes: number;
  /** The file header shares a message with the first row. */
  #skip = FILE_HEADER_BYTES;

  /** Text and blobs go to `batch`. `sink.expect` must throw for a size above `cellBytes`. */
  constructor(formats: readonly WireFormat[], sink: RowSink, batch: ByteBatch, cellBytes: number) {
    this.#fields = formats.map(fieldOf);
    this.#batch = batch;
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
    const batch = this.#batch;
    for (const field of this.#fields) {
      const size = view.getInt32(at);
      at += 4;
      if (size === NULL_SIZE) {
        sink.cell(null, 0);
        continue;
      }
      if (field.kind === "verbatim") sink.expect(size);
      if (size < 0 || at + size > end) malformed();
      if (field.kind === "number") {
        sink.cell(field.decode(view, at), 0);
      } else {
        const from = batch.length;
        field.decode(view, at, size, batch);
        sink.cell(batch.cellFrom(from), batch.length - from);
      }
      at += size;
    }
    if (at !== end) malformed();
    sink.endRow();
  }

  preview(view: DataView, start: number, end: number): void {
    let at = start + this.#skip + 2;
    for (const { kind } of this.#fields) {
      if (at + 4 > end) return;
      const size = view.getInt32(at);
      // Reading up to the oversized cell lets the sink refuse it by its column's name.
      if (kind === "verbatim" && size > this.#cellBytes) this.read(view, start, end);
      at += 4 + Math.max(size, 0);
    }
  }
}

function fieldOf(format: WireFormat): Field {
  if (isNumberFormat(format)) return { kind: "number", decode: NUMBER_DECODERS[format] };
  const kind = format === "text" || format === "bytea" ? "verbatim" : "formatted";
  return { kind, decode: BYTE_DECODERS[format] };
}

function isNumberFormat(format: WireFormat): format is keyof typeof NUMBER_DECODERS {
  return format in NUMBER_DECODERS;
}

function malformed(): never {
  throw new RangeError("malformed COPY row");
}
