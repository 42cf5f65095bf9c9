import assert from "node:assert/strict";
import { copyFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import Database from "libsql";
import { deploy, editConfig, startInstance, writeSqlite } from "../support/deployment.ts";
import { QUERIES, retainedReads, SEED } from "../support/retention.ts";
import { series } from "../support/series.ts";

const schemaOf = (salt, collation = "BINARY") => `
  CREATE TABLE users (id INTEGER PRIMARY KEY, plan TEXT);
  ${series(40)} INSERT INTO users SELECT i, 'plan' || ((i + ${salt}) % 4) FROM n;
  CREATE TABLE events (
    id INTEGER PRIMARY KEY, at INTEGER, user_id INTEGER, kind TEXT COLLATE ${collation}, cost INTEGER, note
  );
  ${series(6000)} INSERT INTO events SELECT
    i, i * 10, nullif(i * 7 % 41, 0), iif(i % 7 = 0, 'K', 'k') || (i % 3), (i * ${salt + 13}) % 100,
    iif(i % 5 = 0, 'a longer note ' || i, i % 9) FROM n;
  CREATE INDEX by_time ON events (at);
  CREATE VIEW cheap AS SELECT kind, cost FROM events WHERE cost < 10;`;

const WRITES = [
  (n) => `UPDATE events SET cost = cost + 1 WHERE id % 50 = ${n % 50}`,
  (n) => `DELETE FROM events WHERE id = ${n}`,
  (n) => `INSERT INTO events (at, user_id, kind, cost) VALUES (${n}, 3, 'k1', ${n})`,
  (n) => `UPDATE users SET plan = 'plan${n % 4}' WHERE id = ${n % 40}`,
  (n) => `DROP VIEW cheap; CREATE VIEW cheap AS SELECT kind, cost FROM events WHERE cost < ${n}`,
  (n) => `DROP VIEW cheap; DROP TABLE events; DROP TABLE users; ${schemaOf(n, "NOCASE")}`,
  () => "VACUUM",
];

const n = fc.integer({ min: 0, max: 99 });
const step = fc.oneof(
  {
    weight: 14,
    arbitrary: fc.record({ query: fc.constantFrom(...QUERIES), n, report: fc.boolean() }),
  },
  { weight: 4, arbitrary: fc.record({ idleMs: fc.constantFrom(18, 30, 120) }) },
  { weight: 1, arbitrary: fc.record({ write: fc.constantFrom(...WRITES), n }) },
  { weight: 1, arbitrary: fc.record({ replace: fc.constantFrom("rename", "overwrite"), n }) },
);

function plainRows(path, sql) {
  const database = new Database(path);
  try {
    return database.prepare(sql).safeIntegers().raw().all();
  } finally {
    database.close();
  }
}

/** A new file of the same size and change counter, so that only its identity tells it apart. */
function replaceFile(weir, how, salt) {
  const next = join(weir.folder, "next.db");
  rmSync(next, { force: true });
  writeSqlite(next, `BEGIN; ${schemaOf(salt)} COMMIT`);
  if (how === "rename") renameSync(next, weir.sourcePath);
  else copyFileSync(next, weir.sourcePath);
}

for (const [journal, retained_bytes] of [
  ["DELETE", 2 ** 26],
  ["WAL", 2 ** 26],
  ["DELETE", 600_000],
]) {
  test(`no answer is stale or differs with retention off (${journal}, ${retained_bytes} bytes)`, async () => {
    const schema = `PRAGMA journal_mode = ${journal}; BEGIN; ${schemaOf(0)} COMMIT`;
    await using retaining = await deploy({
      schema,
      config: { "limits.retained_bytes": retained_bytes },
    });
    editConfig(retaining.configFile, { "limits.retained_bytes": 0 });
    await using copying = await startInstance(retaining.configFile, retaining.token);

    for (const { query, write, replace, idleMs, n, report } of fc.sample(step, {
      seed: SEED,
      numRuns: 150,
    })) {
      if (idleMs) await sleep(idleMs);
      if (write) writeSqlite(retaining.sourcePath, `PRAGMA busy_timeout = 5000; ${write(n)}`);
      // Replacing a file under its live write-ahead log corrupts it for any reader.
      if (replace && journal !== "WAL") replaceFile(retaining, replace, n);
      if (!query) continue;
      const sql = query(n);
      const options = { limit: 100, profile: report ? "report" : "interactive" };
      const [kept, copied] = [
        await retaining.query(sql, options),
        await copying.query(sql, options),
      ];
      assert.deepEqual(kept.rows, copied.rows, sql);
      assert.deepEqual(
        await retaining.rows(sql, options),
        plainRows(retaining.sourcePath, sql),
        sql,
      );
      if (!report) {
        const cost = ({ source_rows, source_bytes }) => [source_rows, source_bytes];
        assert.deepEqual(cost(kept), cost(copied), sql);
      }
    }
    // Deno gives change times in whole seconds, so there a file must rest before it is retained.
    if (statSync(retaining.sourcePath).ctimeMs % 1000 === 0) {
      await sleep(2100);
      for (let n = 0; n < 40; n++) await retaining.query(QUERIES.at(-1)(n));
    }
    assert.ok((await retainedReads(retaining)) > 30n);
  });
}

test("retention never decides whether a query fits the memory cap", async () => {
  const schema = `CREATE TABLE wide (body); ${series(12_000)} INSERT INTO wide SELECT zeroblob(1500) FROM n`;
  await using weir = await deploy({ schema, config: { "limits.memory_bytes": 40 * 2 ** 20 } });
  await sleep(30);
  const report = { profile: "report" };
  await weir.query("SELECT max(length(body)) FROM wide", report);
  assert.deepEqual(await weir.rows("SELECT length(randomblob(30000000))", report), [[30_000_000n]]);
});

test("a wide retained snapshot never costs a narrow query its budget", async () => {
  const config = { limits: { interactive: { source_rows: 100 }, report: { source_rows: 6010 } } };
  await using weir = await deploy({ schema: schemaOf(0), config });
  await sleep(30);
  await weir.query("SELECT sum(cost), sum(user_id) FROM events", { profile: "report" });
  assert.equal((await weir.query("SELECT count(*) FROM events WHERE cost = 5")).source_rows, 60);
  const joined = "SELECT count(*) FROM events, users WHERE cost = 5";
  assert.equal((await weir.query(joined, { profile: "report" })).source_rows, 100);
});

test("idle work under a tight memory cap never fails a query", async () => {
  const schema = `CREATE TABLE t (id INTEGER PRIMARY KEY, a, b, c, d);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 45000)
    INSERT INTO t SELECT i, i % 5, i % 7, 'label ' || (i % 11), hex(randomblob(16)) FROM n`;
  await using weir = await deploy({ schema, config: { "limits.memory_bytes": 2 ** 24 } });
  for (let round = 0; round < 24; round++) {
    const [key, groups] = [
      ["a", 5],
      ["b", 7],
      ["c", 11],
    ][round % 3];
    const sql = `SELECT ${key}, max(${"abcd"[round % 4]}) FROM t GROUP BY 1`;
    assert.equal((await weir.rows(sql, { profile: "report" })).length, groups);
    await sleep(60);
  }
});
