import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import Database from "libsql";
import { ALLOWED_FUNCTIONS } from "../../src/planner/functions.ts";
import { deploy, refused, typed } from "../support/deployment.ts";

const SCHEMA = `
  CREATE TABLE x (a INTEGER, b INTEGER); INSERT INTO x VALUES (1, 1), (2, 2);
  CREATE TABLE y (a INTEGER, b INTEGER); INSERT INTO y VALUES (1, 1), (2, 2), (3, 3);
  CREATE TABLE z (a INTEGER, b INTEGER); INSERT INTO z VALUES (1, 1), (2, 2), (4, 4);
  CREATE TABLE named (oid TEXT, rowid TEXT, password_hash TEXT); INSERT INTO named VALUES ('o', 'r', 'h');
  CREATE TABLE words (exact TEXT, loose TEXT COLLATE NOCASE); INSERT INTO words VALUES ('02', 'a');
  CREATE TABLE letters (exact TEXT); INSERT INTO letters VALUES ('A'), ('b');
  CREATE TABLE events (id INTEGER PRIMARY KEY, team_id INTEGER, at INTEGER);
  CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT);
  WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 99)
    INSERT INTO events SELECT i, i % 10, unixepoch('now', '-12 hours') - i * 86400 FROM n;
  INSERT INTO teams SELECT DISTINCT team_id, 'team-' || team_id FROM events;
`;

const MATHS = {
  ...Object.fromEntries(
    "acos asin asinh atan atanh cos cosh exp log10 sin sinh sqrt tan tanh"
      .split(" ")
      .map((name) => [`${name}(0.3)`, Math[name](0.3)]),
  ),
  "acosh(2)": Math.acosh(2),
  "atan2(1, 2)": Math.atan2(1, 2),
  "cot(0.3)": 1 / Math.tan(0.3),
  "ln(5)": Math.log(5),
  "power(2, 0.5)": Math.SQRT2,
  "degrees(pi())": 180,
  "radians(90)": Math.PI / 2,
  "ceil(-1.5) * ceiling(1.2) * floor(-1.5) * sign(-4)": -4,
  "(SELECT variance(a) FROM z)": 7 / 3,
  "(SELECT stdev(a) FROM z)": Math.sqrt(7 / 3),
};

test("the dialect, through a whole deployment", async (t) => {
  await using weir = await deploy({ schema: SCHEMA });

  await t.test("text that only looks like other SQL is text", async () => {
    assert.deepEqual(await weir.rows("SELECT replace('cat', 'c', 'b')"), [["bat"]]);
    assert.deepEqual(await weir.rows("/* weekly */ SELECT 'p;q'; -- done"), [["p;q"]]);
    const parameters = typed({ n: 1n });
    assert.deepEqual(await weir.rows("SELECT '--', 'a:b', :n", { parameters }), [
      ["--", "a:b", 1n],
    ]);
    await refused(weir.query("SELECT 1; SELECT 2"), "invalid_request");
    await refused(weir.query("SELECT * FROM pragma_table_info('x')"), "invalid_request");
    await refused(weir.query('SELECT "nope" FROM x'), "invalid_request", /single quotes/);
  });

  await t.test("filters are not pushed where they would add or lose rows", async () => {
    const cases = [
      [
        "SELECT l.a, r.a FROM (SELECT * FROM x) l FULL JOIN z r ON r.a = l.a WHERE l.b < 2",
        [1n, 1n],
      ],
      [
        `SELECT m.b FROM x RIGHT JOIN (SELECT * FROM z) m ON m.a = x.a
         RIGHT JOIN y ON y.a = m.a WHERE m.b < 2`,
        [1n],
      ],
      ["SELECT one FROM (SELECT max(b), 1 AS one FROM y)", [1n]],
      ["SELECT y.a FROM y LEFT JOIN x ON x.a = y.a WHERE x.b IS NULL", [3n]],
      ["SELECT exact FROM x JOIN words ON a = exact WHERE a = 2", ["02"]],
      ["SELECT exact FROM words WHERE exact = CAST(2 AS INTEGER)", ["02"]],
      ["SELECT l.exact FROM words JOIN letters l ON loose = l.exact WHERE loose = 'a'", ["A"]],
    ];
    for (const [sql, row] of cases) assert.deepEqual(await weir.rows(sql), [row], sql);
  });

  await t.test("each shape of filter narrows the copy", async () => {
    const cases = [
      ["events WHERE at > unixepoch('now', '-7 days')", 7, 7],
      ["events WHERE at > CAST(strftime('%s', 'now', '-7 days') AS INTEGER)", 7, 7],
      ["events, (SELECT unixepoch() - 7 * 86400 AS since) WHERE at > since", 7, 7],
      ["events WHERE id BETWEEN 1 AND 3 OR id IN (50, 60)", 5, 5],
      ["teams WHERE name LIKE 'TEAM-3%'", 1, 1],
      ["(SELECT team_id FROM events GROUP BY 1) WHERE team_id = 3", 1, 10],
      ["events JOIN teams ON teams.id = team_id WHERE name = 'team-3'", 10, 11],
      ["events WHERE team_id IN (SELECT id FROM teams WHERE name = 'team-3')", 10, 11],
    ];
    for (const [from, count, copied] of cases) {
      const { rows, source_rows } = await weir.query(`SELECT count(*) FROM ${from}`);
      assert.deepEqual([Number(rows[0][0].value), source_rows], [count, copied], from);
    }
  });

  await t.test("every way to read the clock gives the same instant", async () => {
    const sql = `
      SELECT datetime(:subsec) = datetime('subsec'), datetime(:now, 'subsec') = datetime('subsec'),
        datetime(:now) = CURRENT_TIMESTAMP, date(:day, '+1 day') = '2026-01-02',
        date(:epoch, 'unixepoch') = '1970-01-02', "time('now')" = time(),
        timediff('now', 'now') = timediff('2026-01-01', '2026-01-01')
      FROM (SELECT time('now'))`;
    const values = { now: "Now", subsec: "subsec", day: "2026-01-01", epoch: 86_400n };
    assert.deepEqual(await weir.rows(sql, { parameters: typed(values) }), [Array(7).fill(1n)]);
    assert.equal((await weir.query("SELECT date('now')")).columns[0].name, "date('now')");
  });

  await t.test("a published column may be called rowid", async () => {
    assert.deepEqual(await weir.rows("SELECT oid, rowid FROM named WHERE rowid = 'r'"), [
      ["o", "r"],
    ]);
    await refused(weir.query("SELECT _rowid_ FROM named"), "invalid_request", /primary key/);
  });

  await t.test("a hidden column gets the hint of a missing one", async () => {
    const hintFor = async (name) =>
      (await refused(weir.query(`SELECT ${name} FROM named`), "invalid_request")).hint;
    assert.equal(await hintFor("password_hash"), await hintFor("password_hush"));
  });

  await t.test("the maths functions agree with JavaScript's", async () => {
    const [values] = await weir.rows(`SELECT ${Object.keys(MATHS)}`);
    Object.entries(MATHS).forEach(([call, expected], index) => {
      assert.ok(Math.abs(Number(values[index]) - expected) < 1e-12, call);
    });
  });

  await t.test("SQLite's own refusals become hints that repeat none of its text", async () => {
    const cases = [
      ["SELECT a FROM x, y", /column a is ambiguous/],
      ["SELECT zq9 FROM (SELECT 1 AS zq9), (SELECT 2 AS zq9)", /is ambiguous/],
      ["WITH c AS (SELECT zq9) SELECT (SELECT * FROM c) FROM x", /No such column/],
      ["SELECT a FROM x WHERE sum(a) > 1", /Use HAVING/],
      ["SELECT a FROM x WHERE rank() OVER () = 1", /compute it in a CTE/],
      ["SELECT sum(a) OVER zq9 FROM x", /WINDOW clause/],
      ["SELECT substr('zq9')", /arguments to substr/],
      ["SELECT a FROM x ORDER BY 2", /names no result column/],
      ["SELECT 1 UNION SELECT 1, 2", /same number of columns/],
      ["SELECT 1 IN (SELECT 1, 2)", /wrong number of columns/],
      ["WITH x AS (SELECT * FROM x) SELECT * FROM x", /hides a table of the same name/],
      ["SELECT * FROM x JOIN y USING (zq9)", /USING column/],
      [`SELECT ${"abs(".repeat(60)}1${")".repeat(60)}`, /into CTEs/],
      ["SELECT sum(9223372036854775807) FROM x", /overflowed/],
      ["SELECT 'zq9' ->> '$'", /json_valid/],
      ["SELECT json_extract('{}', 'zq9')", /starts with \$/],
      ["SELECT sqrt(-1)", /outside its range/],
      ["SELECT 1 LIMIT 'zq9'", /take integers/],
    ];
    for (const [sql, hint] of cases) {
      const error = await refused(weir.query(sql), "invalid_request", hint);
      assert.doesNotMatch(error.hint, /zq9/, sql);
    }
  });
});

test("libSQL has every allowed function", () => {
  const present = new Database(":memory:")
    .prepare("SELECT name FROM pragma_function_list")
    .pluck()
    .all();
  assert.deepEqual(
    [...ALLOWED_FUNCTIONS].filter((name) => !present.includes(name)),
    [],
  );
});

test("the manual lists exactly the allowed functions", () => {
  const manual = readFileSync(new URL("../../docs/sql.md", import.meta.url), "utf8");
  const table = manual.slice(
    manual.indexOf("## Functions"),
    manual.indexOf("Every other function"),
  );
  const listed = [...table.matchAll(/`(.+?)`/g)].map(([, name]) => name);
  assert.deepEqual(new Set(listed), ALLOWED_FUNCTIONS);
});
