import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import {
  copies,
  damagedCopies,
  encodeCopy,
  encodeRow,
  FILE_HEADER,
  message,
  pushInPieces,
  receiver,
} from "../../support/copy-stream.ts";
import { postgresTest } from "../../support/postgres.ts";
import { seeded } from "../../support/seeds.ts";

test("rows and other messages arrive intact, wherever the stream is cut", () => {
  fc.assert(
    fc.property(copies, ({ formats, rows, sizes }) => {
      const received = receiver(formats);
      pushInPieces(received, encodeCopy(formats, rows), sizes);
      assert.deepEqual(received.rows, rows);
      assert.deepEqual(
        received.others,
        [...rows, "end"].map((_, index) => `notice ${index}`),
      );
    }),
    seeded(1, 1000),
  );
});

test("a damaged stream gives whole rows or an error, and never hangs", () => {
  fc.assert(damagedCopies, seeded(2, 2000));
});

test("an oversized cell is refused as soon as its length arrives", () => {
  const formats = ["text", "bytea"];
  const bytes = encodeCopy(formats, [["fits", new Uint8Array(1_000_000)]]);
  assert.throws(() => receiver(formats).push(bytes.subarray(0, 40)), /cell 1 is too large/);
});

postgresTest("binary values decode to what PostgreSQL prints", async ({ query }) => {
  const digits = (maxLength) => fc.stringMatching(new RegExp(`^[0-9]{1,${maxLength}}$`));
  const decimal = fc
    .tuple(fc.constantFrom("", "-"), digits(12), digits(12), fc.integer({ min: -40, max: 40 }))
    .map(([sign, whole, fraction, exponent]) => `${sign}${whole}.${fraction}e${exponent}`);
  const moment = fc
    .tuple(
      fc.oneof(
        fc.integer({ min: -2_451_545, max: 106_751_000 }),
        fc.integer({ min: -800_000, max: 20_000 }),
      ),
      fc.bigInt(0n, 86_399_999_999n),
    )
    .map(([days, micros]) => `${days} days ${micros} microseconds`);
  const cases = [
    ["numeric", "numeric_send", "input::numeric", decimal, Number],
    ["wholeNumeric", "numeric_send", "input::numeric", digits(18), BigInt],
    ["timestamp", "timestamp_send", "timestamp '2000-01-01' + input::interval", moment, String],
    ["date", "date_send", "(date '2000-01-01' + input::interval)::date", moment, String],
    ["uuid", "uuid_send", "input::uuid", fc.uuid(), String],
  ];
  for (const [format, send, value, inputs, parse] of cases) {
    const { rows } = await query(
      `SELECT ${send}(${value}) AS bytes, (${value})::text AS text FROM unnest($1::text[]) input`,
      [fc.sample(inputs, seeded(4, 3000))],
    );
    const received = receiver([format]);
    const payloads = rows.map(({ bytes }) => encodeRow(["bytea"], [bytes]));
    for (const payload of [FILE_HEADER, ...payloads]) received.push(message("d", payload));
    assert.deepEqual(
      received.rows.flat(),
      rows.map(({ text }) => parse(text)),
    );
  }
});
