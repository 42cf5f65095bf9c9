import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { loadOrder } from "../../src/snapshot/load-order.ts";
import { seeded } from "../support/seeds.ts";

const NAMES = ["a", "b", "c", "d"];
const OWN_FILTER = { kind: "compare", column: "k", op: "=", operand: "1" };
const keysOf = (table) => ({ kind: "keys", column: "k", of: { table, column: "k" } });

const term = fc.constantFrom(OWN_FILTER, ...NAMES.map(keysOf));
const filter = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.record({ kind: fc.constantFrom("and", "or"), terms: fc.array(term) }),
  },
  fc.record({ kind: fc.constant("fenced"), fence: term, filter: term }),
);
const estimatedRows = fc.constantFrom(0, 10, 1000, Number.POSITIVE_INFINITY);
const needs = fc.tuple(
  ...NAMES.map((name) => fc.record({ name: fc.constant(name), filter, estimatedRows })),
);

test("every table is loaded once, and takes keys only from tables before it, even in a cycle", () => {
  const property = fc.property(needs, (given) => {
    const loaded = [];
    for (const { need, keyTables } of loadOrder(given, 100)) {
      assert.ok([...keyTables].every((name) => loaded.includes(name)));
      loaded.push(need.name);
    }
    assert.deepEqual(loaded.sort(), NAMES);
  });
  fc.assert(property, seeded(4, 500));
});

test("keys flow from a filtered table along a chain of joins, whatever the sizes", () => {
  const chain = [
    { name: "c", filter: keysOf("b"), estimatedRows: 200 },
    { name: "b", filter: keysOf("a"), estimatedRows: 500 },
    { name: "a", filter: OWN_FILTER, estimatedRows: 900 },
  ];
  assert.deepEqual(
    loadOrder(chain, 100).map(({ need, keyTables }) => [need.name, ...keyTables]),
    [["a"], ["b", "a"], ["c", "a", "b"]],
  );
});
