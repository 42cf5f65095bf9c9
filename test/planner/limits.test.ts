import assert from "node:assert/strict";
import { test } from "node:test";
import { hintOf, plan, plannerWith } from "./sample-planner.ts";

const repeated = (count, make, separator) =>
  Array.from({ length: count }, (_, index) => make(index)).join(separator);
const nested = (count, open, middle, close) => open.repeat(count) + middle + close.repeat(count);

/** Each makes a statement of size `n`, and is given with the largest `n` that is allowed. */
const BOUNDARIES = {
  "bytes of text": [65_536, (n) => `SELECT '${"é".repeat(1000)}${"x".repeat(n - 2009)}'`],
  "levels of a sum": [100, (n) => `SELECT ${repeated(n, () => "1", " + ")}`],
  "comparisons in a chain": [
    99,
    (n) => `SELECT 1 FROM t WHERE ${repeated(n, (i) => `(a = ${i})`, " OR ")}`,
  ],
  "compound terms": [64, (n) => repeated(n, (i) => `SELECT ${i}`, " UNION ")],
  "joined tables": [64, (n) => `SELECT 1 FROM ${repeated(n, (i) => `t AS t${i}`, ", ")}`],
};

for (const [name, [largest, statementOf]] of Object.entries(BOUNDARIES)) {
  test(`allows ${largest} ${name} and no more`, () => {
    assert.ok(plan(statementOf(largest)));
    assert.match(hintOf(statementOf(largest + 1)), /\b(65536|100|64)\b/);
  });
}

test("allows 64 parameters and no more", () => {
  const names = (count) => Array.from({ length: count }, (_, index) => `n${index}`);
  const sqlOf = (count) => `SELECT ${names(count).map((name) => `:${name}`)}`;
  assert.equal(plan(sqlOf(64), names(64)).parameters.length, 64);
  assert.match(hintOf(sqlOf(65), names(65)), /at most 64/);
});

test("the operator's limits replace the defaults", () => {
  const planner = plannerWith({ expression_depth: 500, compound_terms: 1 });
  assert.ok(planner.plan(`SELECT 1 FROM t WHERE ${repeated(499, (i) => `a = ${i}`, " OR ")}`, []));
  assert.throws(() => planner.plan("SELECT 1 UNION SELECT 2", []), { label: "invalid_request" });
});

test("the deepest text that fits is refused without overflowing the stack", () => {
  const statements = [
    `SELECT ${nested(30_000, "(", "1", ")")}`,
    `SELECT ${"(".repeat(60_000)}`,
    `SELECT ${"- ".repeat(30_000)}1`,
    `SELECT 1${"+1".repeat(30_000)}`,
    `SELECT 1${" COLLATE rtrim".repeat(4000)}`,
    `SELECT ${nested(12_000, "abs(", "1", ")")}`,
    nested(4000, "SELECT * FROM (", "SELECT 1", ")"),
    nested(3000, "WITH x AS (", "SELECT 1", ") SELECT 1"),
    `SELECT 1 FROM ${nested(30_000, "(", "t", ")")}`,
    `SELECT 1 FROM t${",t".repeat(30_000)}`,
    `WITH ${repeated(2000, (i) => `c${i} AS (SELECT * FROM c${i + 1})`, ",")} SELECT * FROM c0`,
    `WITH c0 AS (SELECT 1), ${repeated(60, (i) => `c${i + 1} AS (SELECT *, * FROM c${i})`, ",")} SELECT 1`,
  ];
  for (const sql of statements) assert.doesNotMatch(hintOf(sql), /bytes/, sql.slice(0, 40));
});

test("wide statements are planned, and their plans stay small", () => {
  const doubling = (i) =>
    `c${i + 1} AS (SELECT * FROM c${i} WHERE a > ${i} UNION ALL SELECT * FROM c${i} WHERE b < ${i})`;
  const list = repeated(9000, String, ",");
  const joins = repeated(63, (i) => `JOIN u AS u${i} USING (a)`, " ");
  const statements = [
    `WITH c0 AS (SELECT * FROM t), ${repeated(500, doubling, ",")} SELECT * FROM c500`,
    `SELECT 1 FROM t ${joins} WHERE t.a IN (${list})`,
    `SELECT 1 FROM t ${joins} WHERE t.a NOT IN (${list})`,
    `SELECT b${"+b".repeat(90)} FROM t ${joins} GROUP BY 1${",1".repeat(25_000)}`,
    `SELECT 1 FROM t WHERE ${nested(28, "EXISTS (SELECT 1 FROM u WHERE ", `c NOT IN (${list})`, ")")}`,
    `VALUES ${repeated(9000, (i) => `(${i})`, ",")}`,
    `SELECT ${nested(30, "date(", ":p", " || '')")}`,
  ];
  for (const sql of statements) assert.ok(JSON.stringify(plan(sql)).length < 500_000);
});

test("a plan is reused, but each call's parameters are checked", () => {
  assert.equal(plan("SELECT :p"), plan("SELECT :p"));
  assert.match(hintOf("SELECT :p", []), /no value/);
});
