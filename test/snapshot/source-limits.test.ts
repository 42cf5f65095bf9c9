import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import Database from "libsql";
import { deploy, refused, typed, writeSqlite } from "../support/deployment.ts";
import { series } from "../support/series.ts";

const SCHEMA = `
  CREATE TABLE items (id INTEGER PRIMARY KEY, kind INTEGER, label TEXT, owner INTEGER);
  ${series(101)} INSERT INTO items SELECT i, i % 2, iif(i = 1, 'é' || 'ten bytes', 'x'), i % 10 FROM n;
  CREATE TABLE owners (id INTEGER PRIMARY KEY, name TEXT);
  ${series(60)} INSERT INTO owners SELECT i, 'o' || i FROM n;
  CREATE TABLE notes (id INTEGER PRIMARY KEY, size INTEGER, body TEXT);
  INSERT INTO notes VALUES (1, 1, zeroblob(2001)), (2, zeroblob(2001), 'x'), (3, 3, zeroblob(2000));
  CREATE TABLE pages (id INTEGER PRIMARY KEY, body TEXT);
  ${series(100)} INSERT INTO pages SELECT i, hex(zeroblob(1000)) FROM n;
  CREATE VIEW endless AS ${series("9e99")} SELECT i, hex(zeroblob(1000)) AS body FROM n;`;

const LIMITS = {
  interactive: { source_rows: 100 },
  report: { source_rows: 1000 },
  source_bytes: 20_000,
  source_cell_bytes: 2000,
};

for (const retained_bytes of [0, 2 ** 26]) {
  test(`source limits, with retention ${retained_bytes ? "on" : "off"}`, async (t) => {
    const config = { limits: { ...LIMITS, retained_bytes } };
    await using weir = await deploy({ schema: SCHEMA, publishAll: true, config });
    const cost = async (sql, rest = {}) => {
      const { source_tables, source_rows, source_bytes } = await weir.query(sql, rest);
      return [source_tables, source_rows, source_bytes];
    };
    const over = (sql, detail, rest = {}, hint = undefined) =>
      refused(weir.query(sql, rest), `limit_exceeded: source_read/${detail}`, hint);
    const report = { profile: "report" };

    await t.test("only the needed columns count, at eight bytes a cell or more", async () => {
      assert.deepEqual(await cost("SELECT count(*) FROM items", report), [["items"], 101, 808]);
      assert.deepEqual(await cost("SELECT * FROM items", report), [["items"], 101, 101 * 32 + 3]);
      assert.deepEqual(await cost("SELECT label FROM items WHERE id <= 2"), [["items"], 2, 35]);
    });

    await t.test("the last row within the budget passes, and one more is refused", async () => {
      const sql = "SELECT sum(kind) FROM items WHERE id <= :last";
      assert.deepEqual(await weir.rows(sql, { parameters: typed({ last: 100n }) }), [[50n]]);
      await over(sql, "source_rows", { parameters: typed({ last: 101n }) }, /profile "report"/);
    });

    await t.test("neither LIMIT nor limit reduces the rows that are needed", async () => {
      await over("SELECT id FROM items LIMIT 1", "source_rows", { limit: 1 });
    });

    await t.test("the budget is shared by a query's tables", async () => {
      await over("SELECT 1 FROM items, owners WHERE kind = 1", "source_rows");
    });

    await t.test("the keys of a filtered table narrow the one that it joins", async () => {
      const sql = "SELECT count(*) FROM items JOIN owners ON owners.id = owner WHERE name = 'o3'";
      assert.deepEqual(await weir.rows(sql), [[10n]]);
      assert.equal((await weir.query(sql)).source_rows, 11);
    });

    await t.test("an oversized cell fails only the queries that need it", async () => {
      await over("SELECT length(body) FROM notes", "source_cell_bytes", {}, /notes\.body/);
      await over("SELECT length(size) FROM notes", "source_cell_bytes", {}, /notes\.size/);
      assert.deepEqual(await weir.rows("SELECT length(body) FROM notes WHERE id = 3"), [[2000n]]);
      assert.deepEqual(await weir.rows("SELECT count(*) FROM notes"), [[3n]]);
    });

    await t.test("the byte bound is exact", async () => {
      assert.deepEqual(await cost("SELECT max(body) > '' FROM pages WHERE id <= 9"), [
        ["pages"],
        9,
        9 * 2008,
      ]);
      await over("SELECT max(body) FROM pages WHERE id <= 10", "source_bytes");
      await over("SELECT max(body) FROM pages", "source_bytes", report);
    });

    await t.test("a source without end is refused, since it is never copied whole", async () => {
      await over("SELECT count(*) FROM endless", "source_rows");
      await over("SELECT max(body) FROM endless", "source_rows", report);
    });
  });
}

test("a source that changes under the server", async (t) => {
  const schema = "CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 2); CREATE TABLE u (a)";
  await using weir = await deploy({
    schema,
    config: { "limits.interactive.runtime_seconds": 1.5 },
  });
  await weir.query("SELECT * FROM t", { profile: "report" });

  await t.test("a new column stays invisible", async () => {
    writeSqlite(weir.sourcePath, "ALTER TABLE t ADD COLUMN c DEFAULT 'unreviewed'");
    assert.deepEqual(await weir.rows("SELECT * FROM t"), [[1n, 2n]]);
    await refused(weir.query("SELECT c FROM t"), "invalid_request");
  });

  await t.test("what has left fails only the queries that need it", async () => {
    writeSqlite(weir.sourcePath, "ALTER TABLE t DROP COLUMN a; DROP TABLE u");
    assert.deepEqual(await weir.rows("SELECT b FROM t"), [[2n]]);
    await refused(weir.query("SELECT * FROM t"), "unavailable", /t\.a/);
    await refused(weir.query("SELECT count(*) FROM u"), "unavailable", /table u/);
  });

  await t.test("a writer's lock is waited out, or reported if it stays", async () => {
    const writer = new Database(weir.sourcePath);
    writer.exec("BEGIN EXCLUSIVE; UPDATE t SET b = 3");
    await refused(weir.query("SELECT b FROM t"), "unavailable", /locked/);
    setTimeout(() => writer.exec("COMMIT"), 50);
    assert.deepEqual(await weir.rows("SELECT b FROM t", { profile: "report" }), [[3n]]);
    writer.close();
  });

  await t.test("a missing file is unavailable until it is back, and is never created", async () => {
    rmSync(weir.sourcePath);
    await refused(weir.query("SELECT b FROM t"), "unavailable");
    assert.throws(() => rmSync(weir.sourcePath), { code: "ENOENT" });
    writeSqlite(weir.sourcePath, "CREATE TABLE t (b); INSERT INTO t VALUES (4)");
    assert.deepEqual(await weir.rows("SELECT b FROM t"), [[4n]]);
  });
});
