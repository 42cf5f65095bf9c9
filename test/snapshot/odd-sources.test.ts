import assert from "node:assert/strict";
import { renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Database from "libsql";
import { deploy, refused, scratchFolder, writeSqlite } from "../support/deployment.ts";

const SCHEMA = `
  CREATE TABLE t (id INTEGER PRIMARY KEY, whole INT, label TEXT, part REAL);
  INSERT INTO t VALUES (1, 1, '5', 1.0), (2, 2, 'x', 2.5), (3, NULL, NULL, NULL);
  CREATE VIEW integers_first AS
    SELECT label, whole AS x, id FROM t UNION ALL SELECT label, part, id FROM t;
  CREATE VIEW reals_first AS SELECT part AS x FROM t UNION ALL SELECT whole FROM t;
  CREATE VIEW casts AS SELECT CAST(part AS REAL) AS x FROM t UNION ALL SELECT part FROM t;
  CREATE VIEW with_text AS SELECT whole AS x FROM t UNION ALL SELECT label FROM t;
  CREATE TABLE keyed (k TEXT PRIMARY KEY COLLATE NOCASE, v, twice AS (v * 2)) WITHOUT ROWID;
  INSERT INTO keyed VALUES ('A', 1), ('b', 2.0);
  CREATE TABLE descending (id INTEGER PRIMARY KEY DESC);
  INSERT INTO descending VALUES ('x'), (NULL), (3);
  CREATE TABLE affinity ("rowid", "a""b", "?", ":x", "__proto__");
  INSERT INTO affinity VALUES (7, 1, 2, 3, 4);`;

const QUERIES = [
  "SELECT x, x / 2 FROM integers_first",
  "SELECT id, x / 2 FROM integers_first WHERE x = '1'",
  "SELECT x, x / 2 FROM reals_first",
  "SELECT x, x / 2 FROM casts",
  "SELECT x FROM with_text",
  "SELECT * FROM keyed WHERE k = 'a' OR twice = 4 ORDER BY k",
  "SELECT * FROM descending ORDER BY id",
  `SELECT * FROM affinity WHERE "?" = 2 AND ":x" = 3`,
];

test("odd tables and views of mixed types answer as their source does", async () => {
  await using weir = await deploy({ schema: SCHEMA, publishAll: true });
  const source = new Database(weir.sourcePath).defaultSafeIntegers(true);
  try {
    for (const sql of [...QUERIES, ...QUERIES]) {
      assert.deepEqual(await weir.rows(sql), source.prepare(sql).raw(true).all(), sql);
    }
  } finally {
    source.close();
  }
});

test("a source behind a symbolic link", async (t) => {
  await using folder = scratchFolder();
  const [link, first, second] = ["link", "first", "second"].map((it) => join(folder.path, it));
  const holding = (value) => `CREATE TABLE t (a); INSERT INTO t VALUES (${value})`;
  const pointAt = (target) => {
    symlinkSync(target, `${link}.new`);
    renameSync(`${link}.new`, link);
  };
  writeSqlite(first, `PRAGMA journal_mode = WAL; ${holding(1)}`);
  writeSqlite(second, holding(10));
  pointAt(first);
  await using weir = await deploy({ source: link });
  const total = async () => (await weir.rows("SELECT sum(a) FROM t"))[0][0];

  await t.test("shows a commit that is still in its write-ahead log", async () => {
    assert.equal(await total(), 1n);
    writeSqlite(first, "INSERT INTO t VALUES (2)");
    assert.equal(await total(), 3n);
  });

  await t.test("is followed when the link moves", async () => {
    pointAt(second);
    assert.equal(await total(), 10n);
  });

  await t.test("is unavailable while it is corrupt, and works once it is replaced", async () => {
    writeFileSync(second, "?".repeat(statSync(second).size));
    await refused(weir.query("SELECT a FROM t"), "unavailable");
    pointAt(first);
    assert.equal(await total(), 3n);
  });
});
