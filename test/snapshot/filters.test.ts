import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { openConnection } from "../../adapters/libsql/connection.ts";
import { bindFilter } from "../../src/snapshot/bind-filter.ts";
import { implies } from "../../src/snapshot/implies.ts";
import { evaluator } from "../../src/snapshot/operands.ts";
import { renderFilter } from "../../src/snapshot/row-filter.ts";
import { quoteName } from "../../src/values/text.ts";
import { seeded } from "../support/seeds.ts";

/** Values at the edges of SQLite's conversions, collations and 53-bit precision. */
// biome-ignore format: one line for each kind
const CONSTANTS = [
  "NULL", "x'61'",
  "1", "2", "-1", "1.0", "1.5", "9007199254740993", "9007199254740992.0",
  "'1'", "' 1 '", "'1.0'", "'1e0'", "'10'", "'9007199254740993'", "'1x'",
  "''", "'a'", "'A'", "'a '", "'B'", "'_'", "'\uffff'", "'\u{1f600}'",
];
const AFFINITIES = ["INTEGER", "REAL", "NUMERIC", "TEXT", "BLOB"];
const COLLATIONS = ["BINARY", "NOCASE", "RTRIM"];

const columns = new Map(
  AFFINITIES.flatMap((affinity) =>
    COLLATIONS.map((collation) => [`${affinity}_${collation}`, { affinity, collation }]),
  ),
);
const connection = openConnection(":memory:");
const definitions = [...columns].map(
  ([name, { affinity, collation }]) => `${name} ${affinity} COLLATE ${collation}`,
);
connection.exec(`
  CREATE TABLE t (${definitions});
  INSERT INTO t VALUES ${CONSTANTS.map((value) => `(${definitions.map(() => value)})`)}`);

const constant = fc.constantFrom(...CONSTANTS);

function filterOn(column) {
  const single = fc.oneof(
    {
      weight: 4,
      arbitrary: fc
        .tuple(fc.constantFrom("=", "<>", "<", "<=", ">", ">="), constant)
        .map(([op, operand]) => ({ kind: "compare", column, op, operand })),
    },
    fc
      .array(constant, { minLength: 1, maxLength: 3 })
      .map((operands) => ({ kind: "in", column, operands })),
    fc.constantFrom("null", "not_null").map((kind) => ({ kind, column })),
  );
  const joined = (term) =>
    fc.record({ kind: fc.constantFrom("and", "or"), terms: fc.array(term, { maxLength: 2 }) });
  return fc.oneof(single, joined(fc.oneof(single, joined(single))));
}

const pairs = fc
  .constantFrom(...columns.keys())
  .chain((column) => fc.tuple(filterOn(column), filterOn(column)));

/** The filter as a caller would have written it. */
function written(filter) {
  const { kind, column } = filter;
  if (kind === "compare") return `${column} ${filter.op} ${filter.operand}`;
  if (kind === "in") return `${column} IN (${filter.operands})`;
  if (!filter.terms) return `${column} ${kind === "null" ? "ISNULL" : "NOTNULL"}`;
  return `(${[Number(kind === "and"), ...filter.terms.map(written)].join(` ${kind} `)})`;
}

function bound(filter) {
  return bindFilter(filter, {
    table: "t",
    evaluate: evaluator(connection, {}),
    column: ({ column }) => columns.get(column),
    keys: () => undefined,
    pushable: (it) => it,
  }).filter;
}

function rowsWhere(condition, bindings = []) {
  return connection.prepare(`SELECT rowid FROM t WHERE ${condition}`).rows(bindings).flat();
}

function rowsKeptBy(filter) {
  const bindings = [];
  return rowsWhere(renderFilter(filter, quoteName, bindings), bindings);
}

test("a bound filter keeps exactly the rows that its written form does", () => {
  const property = fc.property(pairs, ([filter]) => {
    assert.deepEqual(rowsKeptBy(bound(filter)), rowsWhere(written(filter)));
  });
  fc.assert(property, seeded(1, 1500));
});

test("a filter implies another only if the other keeps all of its rows", () => {
  let proofs = 0;
  const property = fc.property(pairs, (planned) => {
    const [narrow, wide] = planned.map(bound);
    if (!implies(narrow, wide, { columns, indexes: [], retainable: true })) return;
    const [needed, kept] = [rowsKeptBy(narrow), rowsKeptBy(wide)];
    if (needed.length > 0 && kept.length < CONSTANTS.length) proofs++;
    assert.deepEqual(
      needed.filter((row) => !kept.includes(row)),
      [],
    );
  });
  fc.assert(property, seeded(2, 6000));
  assert.ok(proofs > 100, `only ${proofs} implications were not trivial`);
});
