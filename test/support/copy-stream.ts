import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import { ByteBatch } from "../../adapters/postgres/byte-batch.ts";
import { BYTE_DECODERS } from "../../adapters/postgres/byte-decoders.ts";
import { CopyDecoder } from "../../adapters/postgres/copy-decoder.ts";
import { MessageSplitter } from "../../adapters/postgres/message-splitter.ts";
import { NUMBER_DECODERS } from "../../adapters/postgres/number-decoders.ts";

const CELL_BYTES = 1000;
export const FILE_HEADER = Buffer.from("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "latin1");

function integer(value, size) {
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64BE(BigInt(value));
  return bytes.subarray(8 - size);
}

export function message(type, ...parts) {
  const body = Buffer.concat(parts);
  return Buffer.concat([Buffer.from(type), integer(body.length + 4, 4), body]);
}

const ENCODERS = {
  int8: (value) => integer(value, 8),
  text: (value) => Buffer.from(value),
  bytea: (value) => value,
};

export function encodeRow(formats, row) {
  const cells = row.flatMap((value, index) => {
    if (value === null) return [integer(-1, 4)];
    const bytes = ENCODERS[formats[index]](value);
    return [integer(bytes.length, 4), bytes];
  });
  return Buffer.concat([integer(row.length, 2), ...cells]);
}

/** A COPY as a server sends it, with a notice after each row. */
export function encodeCopy(formats, rows) {
  const payloads = [...rows.map((row) => encodeRow(formats, row)), integer(-1, 2)];
  const messages = payloads.flatMap((payload, index) => [
    message("d", ...(index === 0 ? [FILE_HEADER] : []), payload),
    message("N", Buffer.from(`notice ${index}`)),
  ]);
  return Buffer.concat(messages);
}

/** A decoder of `formats`: `push` bytes in, then look at its `rows` and the `others` it passed on. */
export function receiver(formats) {
  const received = { rows: [], others: [] };
  const batch = new ByteBatch();
  let row = [];
  const plain = (format, cell, size) => {
    if (cell === null) return null;
    if (format in NUMBER_DECODERS) return format === "int8" ? BigInt(cell) : cell;
    const bytes = batch.bytes.slice(batch.length - size, batch.length);
    return format === "bytea" ? bytes : Buffer.from(bytes).toString();
  };
  const sink = {
    expect(size) {
      if (size > CELL_BYTES) throw new RangeError(`cell ${row.length} is too large`);
    },
    cell: (cell, size) => row.push(plain(formats[row.length], cell, size)),
    endRow() {
      received.rows.push(row);
      row = [];
    },
  };
  const splitter = new MessageSplitter((bytes) =>
    received.others.push(Buffer.from(bytes.subarray(5)).toString()),
  );
  splitter.reader = new CopyDecoder(formats, sink, batch, CELL_BYTES);
  return { ...received, push: (bytes) => splitter.push(bytes) };
}

export function pushInPieces({ push }, bytes, sizes) {
  for (let at = 0, piece = 0; at < bytes.length; piece++) {
    const chunk = new Uint8Array(bytes.subarray(at, at + sizes[piece % sizes.length]));
    push(chunk);
    at += chunk.length;
    chunk.fill(0xaa);
  }
}

const VALUES = {
  int8: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  text: fc.oneof(fc.string({ maxLength: 60, size: "max" }), fc.string({ unit: "binary" })),
  bytea: fc.uint8Array(),
};
export const copies = fc
  .array(fc.constantFrom(...Object.keys(VALUES)), { maxLength: 4 })
  .chain((formats) =>
    fc.record({
      formats: fc.constant(formats),
      rows: fc.array(fc.tuple(...formats.map((format) => fc.option(VALUES[format])))),
      sizes: fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 }),
    }),
  );

const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
const misread = fc.option(
  fc.constantFrom(...Object.keys({ ...NUMBER_DECODERS, ...BYTE_DECODERS })),
  { freq: 2 },
);

/** A damaged stream gives whole rows or an error, and never hangs. */
export const damagedCopies = fc.property(
  copies,
  damage,
  misread,
  ({ formats, rows, sizes }, changes, format) => {
    const bytes = encodeCopy(formats, rows);
    for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
    const received = receiver(formats.map((own) => format ?? own));
    try {
      pushInPieces(received, bytes, sizes);
    } catch (error) {
      assert.ok(error instanceof RangeError, error);
    }
    assert.ok(received.rows.length <= rows.length + 1);
    assert.ok(received.rows.every((row) => row.length === formats.length));
  },
);
