import assert from "node:assert/strict";
import { test } from "node:test";
import { hintOf, plan } from "./sample-planner.ts";

const ONLY_SELECT = /Only one read-only SELECT/;
const NO_TABLE = /No such table/;
const NO_COLUMN = /No such column/;
const NO_FUNCTION = /function is not available/;
const NO_ROWID = /rowid, _rowid_ and oid/;
const VIRTUAL = /virtual tables are not available/;

const REFUSED = {
  "anything but one SELECT": [
    ["INSERT INTO t VALUES (1, 2, 3)", ONLY_SELECT],
    ["WITH x AS (SELECT 1) DELETE FROM t", ONLY_SELECT],
    ["UPDATE t SET a = 1 RETURNING *", ONLY_SELECT],
    ["CREATE TEMP TABLE x AS SELECT 1", ONLY_SELECT],
    ["ATTACH 'other.db' AS other", ONLY_SELECT],
    ["PRAGMA table_info(t)", ONLY_SELECT],
    ["VACUUM INTO 'copy.db'", ONLY_SELECT],
    ["EXPLAIN SELECT 1", ONLY_SELECT],
    ["BEGIN", ONLY_SELECT],
    ["-- nothing", ONLY_SELECT],
    [";", ONLY_SELECT],
    ["SELECT 1; SELECT 2", /one statement at a time/],
    ["SELECT 1;; DROP TABLE t", /one statement at a time/],
  ],
  "tables that are not published": [
    ["SELECT * FROM sqlite_master", NO_TABLE],
    ["SELECT * FROM 'sqlite_schema'", NO_TABLE],
    ["SELECT * FROM sqlite_dbpage", NO_TABLE],
    ["SELECT * FROM pragma_function_list", NO_TABLE],
    ["SELECT 1 WHERE 1 IN sqlite_stat1", NO_TABLE],
    ["SELECT * FROM constructor", NO_TABLE],
    ["SELECT * FROM main.t", /without a schema/],
    ["SELECT main.t.a FROM t", /without a schema/],
    ["WITH x AS (SELECT 1) SELECT 1 WHERE 1 IN temp.x", /without a schema/],
    ["SELECT * FROM pragma_table_info('t')", VIRTUAL],
    ["SELECT * FROM fsdir('.')", VIRTUAL],
    ["SELECT 1 WHERE 1 IN generate_series(1, 2)", VIRTUAL],
    ["SELECT * FROM t INDEXED BY anything", /INDEXED BY/],
  ],
  "a table outside the CTE that would hide it": [
    ["SELECT * FROM (WITH secret AS (SELECT 1) SELECT 1), secret", NO_TABLE],
    ["SELECT (WITH secret AS (SELECT 1) SELECT 1) FROM secret", NO_TABLE],
    [
      "WITH x AS (SELECT * FROM secret) SELECT (WITH secret AS (SELECT 1) SELECT * FROM x)",
      NO_TABLE,
    ],
    ["WITH É AS (SELECT 1) SELECT * FROM é", NO_TABLE],
  ],
  "names that the parser and SQLite would read differently": [
    ['WITH "\uFEFFsecret" AS (SELECT 1) SELECT * FROM \uFEFFsecret', /byte order mark/],
    ["SELECT * FROM \u00EF\u00BB\u00BFt", /byte order mark/],
    ["SELECT 1\0 FROM secret", /without NUL/],
    ["SELECT '\uD800'", /valid Unicode/],
  ],
  "faults in dead code": [
    ["WITH unused AS (SELECT * FROM secret) SELECT 1", NO_TABLE],
    ["WITH unused AS (SELECT secret FROM t) SELECT 1", NO_COLUMN],
    ["WITH unused AS (SELECT readfile('x')) SELECT 1", NO_FUNCTION],
    ["SELECT 1 FROM t WHERE 0 AND secret", NO_COLUMN],
    ["SELECT 1 FROM t WHERE (SELECT 1 FROM secret) IN ()", NO_TABLE],
    ["SELECT 1 FROM t WINDOW unused AS (ORDER BY (SELECT 1 FROM secret))", NO_TABLE],
    ["SELECT sum(a) OVER (ROWS (SELECT 1 FROM secret) PRECEDING) FROM t", NO_TABLE],
    ["SELECT count(*) FILTER (WHERE rowid) FROM t", NO_ROWID],
    ["SELECT group_concat(a ORDER BY rowid) FROM t", NO_ROWID],
    ["SELECT 1 LIMIT 1 OFFSET (SELECT 1 FROM secret)", NO_TABLE],
    ["SELECT 1 UNION SELECT 2 ORDER BY (SELECT 1 FROM secret)", NO_TABLE],
    ["VALUES (1), ((SELECT 1 FROM secret))", NO_TABLE],
  ],
  "functions outside the allow-list": [
    ["SELECT load_extension('x')", NO_FUNCTION],
    ["SELECT \"ReadFile\"('x')", NO_FUNCTION],
    ["SELECT [writefile]('x', 'y')", NO_FUNCTION],
    ["SELECT sha3_query('SELECT 1')", NO_FUNCTION],
    ["SELECT last_insert_rowid()", NO_FUNCTION],
    ["SELECT total_changes(*)", NO_FUNCTION],
    ["SELECT constructor(1)", NO_FUNCTION],
    ["SELECT 'a' REGEXP 'a'", /Regular expressions/],
    ["SELECT 1 FROM t WHERE a NOT MATCH 'a'", /MATCH/],
    ["SELECT concat_ws('' || hex(zeroblob(9e6)), b, c) FROM t", /string literal/],
    ["SELECT concat_ws(:p || :p, b, c) FROM t", /string literal/],
    ["SELECT concat_ws(a, b, c) FROM t", /string literal/],
    ["SELECT RAISE(IGNORE)", /triggers/],
    ["SELECT 'a' COLLATE unicode", /BINARY, NOCASE and RTRIM/],
  ],
  "the implicit row id": [
    ["SELECT rowid FROM t", NO_ROWID],
    ["SELECT [OID] FROM t", NO_ROWID],
    ["SELECT t.'_rowid_' FROM t", NO_ROWID],
    ["SELECT _rowid_ FROM odd", NO_ROWID],
    ["SELECT t.oid FROM t, odd", NO_ROWID],
    ["SELECT (SELECT oid FROM t) FROM odd", NO_ROWID],
    ["SELECT a AS oid FROM t WHERE oid = 1", NO_ROWID],
    ["SELECT a AS oid FROM t GROUP BY oid", NO_ROWID],
    ["SELECT a AS oid FROM t ORDER BY oid + 0", NO_ROWID],
    ["WITH x AS (SELECT rowid) SELECT (SELECT * FROM x) FROM t", NO_ROWID],
    ["SELECT 1 FROM odd JOIN (t JOIN (SELECT 1) ON oid = 1)", NO_ROWID],
    ["SELECT x.oid FROM t AS x, (odd AS x)", NO_ROWID],
  ],
  "other spellings of a parameter": ["?", "?1", "$p", "@p", "#p", ":1", ":0now", ":é", ":p(x)"]
    .concat(`:${"n".repeat(65)}`)
    .map((parameter) => [`SELECT ${parameter}`, /Write a parameter as :name/]),
  "PostgreSQL habits that are valid SQLite": [
    ["SELECT CAST(created AS DATE) FROM orders", /date\(x\)/],
    ["SELECT CAST('2026-01-01' AS timestamp with time zone)", /datetime\(x\)/],
    ["SELECT current_date - 7", /'-7 days'/],
    ["SELECT 1 + (CURRENT_TIMESTAMP)", /'-7 days'/],
  ],
};

for (const [kind, cases] of Object.entries(REFUSED)) {
  test(`refuses ${kind}`, () => {
    for (const [sql, hint] of cases) assert.match(hintOf(sql, []), hint, sql);
  });
}

test("accepts what only looks like a refused construct", () => {
  const accepted = [
    "SELECT 'DROP TABLE t; -- rowid' AS \"delete\"",
    "SELECT replace('cat', 'c', 'b'), like('a', 'a'), 'a' GLOB 'a', '{}' ->> '$'",
    "SELECT oid, odd.ROWID, constructor, __proto__ FROM odd WHERE oid > 1 GROUP BY rowid",
    "SELECT oid FROM t JOIN odd ON a = rowid",
    "SELECT x.oid FROM (SELECT a AS oid FROM t) AS x",
    "SELECT a AS oid FROM t ORDER BY oid",
    "SELECT a AS oid FROM (SELECT a FROM t) GROUP BY oid",
    "SELECT filter, over, window, within, count(*) filter FROM odd window",
    "WITH sqlite_master AS (SELECT 1) SELECT * FROM sqlite_master",
    "WITH x AS (SELECT * FROM y), y AS (SELECT 1 AS n) SELECT n FROM x",
    "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT i FROM n",
    "WITH x AS (SELECT a) SELECT (SELECT * FROM x) FROM t",
    "WITH x AS (SELECT 1) SELECT a FROM t NOT INDEXED WHERE a IN x",
    'SELECT "count(*)", column1 FROM (SELECT count(*) FROM t), (VALUES (1))',
    'SELECT "a:1" FROM (SELECT * FROM t, u)',
    "SELECT g.d, t.c, e FROM v JOIN (t JOIN u USING (a)) AS g",
    "SELECT a + 1 AS n FROM t WHERE n > 1 AND EXISTS (SELECT 1 FROM u WHERE d = n)",
    "SELECT t.a FROM t UNION SELECT d FROM u ORDER BY t.a",
    "SELECT concat_ws(char(10), a, b), concat_ws((';' || char(32)), a, b) FROM t",
    "SELECT concat_ws(:p, a, b) FROM t",
    "SELECT TRUE, false, concat_ws(', ', a, b), julianday(current_date) - 7 FROM t",
    "\uFEFFSELECT '\uFEFF'",
  ];
  for (const sql of accepted) assert.doesNotThrow(() => plan(sql), sql);
});

test("the parameters supplied must be exactly those used", () => {
  const sql = "SELECT '--', 'a:b', :n /* :m */, :n, :__proto__";
  assert.deepEqual(plan(sql, ["__proto__", "n"]).parameters, ["n", "__proto__"]);
  assert.match(hintOf(sql, ["N", "__proto__"]), /^Line 1, column 21: This parameter has no value/);
  assert.match(hintOf(sql, ["n", "m", "__proto__"]), /^Parameter 2 is not used/);
});

test("a plan holds the statement without what surrounds it", () => {
  const { statement, offset, acceptsLimit, tables } = plan("/* é */ SELECT 'p;q' FROM T; -- done");
  assert.deepEqual([statement, offset, acceptsLimit], ["SELECT 'p;q' FROM T", 8, true]);
  assert.equal(tables[0].table, "t");
  for (const sql of ["SELECT 1 LIMIT 1", "VALUES (1)", "SELECT 1 UNION VALUES (2)"]) {
    assert.equal(plan(sql).acceptsLimit, false, sql);
  }
});
