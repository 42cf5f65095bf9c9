import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { fromTypedValue, toTypedValue, WeirError } from "../../mod.ts";
import { readParameters } from "../../src/values/parameters.ts";
import { seeded } from "../support/seeds.ts";

const sqlValue = fc.oneof(
  fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
  fc.double({ noNaN: true, noDefaultInfinity: true }).filter((real) => !Object.is(real, -0)),
  fc.string({ unit: "binary" }),
  fc.uint8Array(),
  fc.constant(null),
);

test("every value survives JSON and is accepted back as a parameter", () => {
  fc.assert(
    fc.property(sqlValue, (value) => {
      const sent = JSON.parse(JSON.stringify({ p: toTypedValue(value) }));
      assert.deepEqual(fromTypedValue(readParameters(sent, 1).p), value);
    }),
    seeded(1, 500),
  );
});

test("a parameter in any other encoding is refused without being quoted", () => {
  const cells = [
    ...["007", "+7", "-0", "", "1.0", "1e3", " 1", "1\n", 7, null].map((value) => [
      "integer",
      value,
    ]),
    ["integer", "9223372036854775808"],
    ["integer", "-9223372036854775809"],
    ["real", "1.5"],
    ["real", null],
    ["text", 5],
    ["text", "\ud800"],
    ["blob", "AP8"],
    ["blob", "AP-_"],
    ["blob", "A==="],
    ["null", ""],
    ["boolean", true],
    ["constructor", "x"],
  ].map(([type, value]) => ({ type, value }));
  const shapes = [5, "x", null, [], { type: "null" }, { type: "null", value: null, extra: 1 }];
  for (const cell of [...cells, ...shapes]) {
    assert.throws(
      () => readParameters({ secret_name: cell }, 64),
      (error) => error instanceof WeirError && !error.hint.includes("secret_name"),
      JSON.stringify(cell),
    );
  }
});

test("parameter names and their number are bounded", () => {
  const cell = { type: "null", value: null };
  for (const name of ["1a", ":a", "a-b", "é", "", "a".repeat(65)]) {
    assert.throws(() => readParameters({ [name]: cell }, 64), WeirError);
  }
  const many = (count) =>
    Object.fromEntries(Array.from({ length: count }, (_, i) => [`p${i}`, cell]));
  assert.equal(Object.keys(readParameters({ ...many(63), ["a".repeat(64)]: cell }, 64)).length, 64);
  assert.throws(() => readParameters(many(65), 64), WeirError);
});
