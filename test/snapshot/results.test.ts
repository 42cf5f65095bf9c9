import assert from "node:assert/strict";
import { test } from "node:test";
import { deploy, refused, typed } from "../support/deployment.ts";

const SCHEMA = `
  CREATE TABLE big (n INTEGER);
  INSERT INTO big VALUES (9223372036854775807), (-9223372036854775808);
  CREATE TABLE three (n INTEGER);
  INSERT INTO three VALUES (1), (2), (3);
  CREATE TABLE odd (day DATE, name TEXT COLLATE NOCASE, pad TEXT COLLATE RTRIM, price REAL, raw);
  INSERT INTO odd VALUES ('2026', 'Oak', 'a  ', 2, '7'), ('2026-01-02', 'BO', 'b', 2.5, 7);
  CREATE TABLE strictly (value ANY) STRICT;
  INSERT INTO strictly VALUES ('7'), (7);
  CREATE TABLE broken (id INTEGER PRIMARY KEY, body TEXT);
  INSERT INTO broken VALUES (1, CAST(x'ff41' AS TEXT)), (2, 'fine');
  CREATE VIEW named AS SELECT name, price * 2 AS doubled FROM odd;`;

test("results", async (t) => {
  await using weir = await deploy({ schema: SCHEMA });

  await t.test("the document has exactly the documented fields", async () => {
    const parameters = typed({ total: 2n ** 60n + 1n, gap: null });
    const { query_id, ...rest } = await weir.query("SELECT :total AS total, :gap AS gap", {
      parameters,
      limit: 10,
    });
    assert.match(query_id, /^[0-9a-f]{32}$/);
    assert.deepEqual(rest, {
      profile: "interactive",
      columns: [
        { name: "total", type: "dynamic" },
        { name: "gap", type: "dynamic" },
      ],
      rows: [[parameters.total, parameters.gap]],
      truncated: false,
      complete: true,
      source_tables: [],
      source_rows: 0,
      source_bytes: 0,
    });
  });

  await t.test("64-bit integers are exact", async () => {
    assert.deepEqual(await weir.rows("SELECT n FROM big"), [[2n ** 63n - 1n], [-(2n ** 63n)]]);
  });

  await t.test("every kind of parameter comes back as it was sent", async () => {
    const values = [5n, 5, 0.1, "", "\ufeffa\0b😀", new Uint8Array(), Uint8Array.of(0, 255), null];
    for (const value of values) {
      assert.deepEqual(await weir.rows("SELECT :v", { parameters: typed({ v: value }) }), [
        [value],
      ]);
    }
  });

  await t.test("a parameter may be named like a property of every object", async () => {
    const parameters = JSON.parse(
      '{"__proto__": {"type": "integer", "value": "1"}, "constructor": {"type": "integer", "value": "2"}}',
    );
    const sql = "SELECT n, :constructor FROM three WHERE n = :__proto__";
    assert.deepEqual(await weir.rows(sql, { parameters }), [[1n, 2n]]);
  });

  await t.test("text keeps a NUL, and a blob literal need not be UTF-8", async () => {
    assert.deepEqual(await weir.rows("SELECT 'a' || char(0) || 'b', x'00ff80'"), [
      ["a\0b", Uint8Array.of(0, 255, 128)],
    ]);
  });

  await t.test("columns of one name stay apart", async () => {
    const { columns, rows } = await weir.query("SELECT 1 AS k, 2 AS k");
    assert.deepEqual(
      columns.map(({ name }) => name),
      ["k", "k"],
    );
    assert.equal(rows[0].length, 2);
  });

  await t.test("a value that JSON cannot carry is an error, and the next query works", async () => {
    await refused(weir.query("SELECT 9e999"), "unavailable", /infinite/);
    await refused(weir.query("SELECT CAST(x'ff41' AS TEXT)"), "unavailable", /UTF-8/);
    await refused(weir.query("SELECT body FROM broken"), "unavailable", /UTF-8/);
    assert.deepEqual(await weir.rows("SELECT hex(body) FROM broken WHERE id = 1"), [["FF41"]]);
  });

  await t.test("a result is truncated only when a further row exists", async () => {
    const flags = async (sql) => {
      const { rows, truncated, complete } = await weir.query(sql, { limit: 3 });
      return [rows.length, truncated, complete];
    };
    assert.deepEqual(await flags("SELECT n FROM three"), [3, false, true]);
    assert.deepEqual(await flags("SELECT n FROM three UNION ALL SELECT 4"), [3, true, false]);
    assert.deepEqual(await flags("VALUES (1), (2), (3), (4)"), [3, true, false]);
    assert.deepEqual(await flags("SELECT a.n FROM three a, three b LIMIT 8"), [3, true, false]);
  });

  await t.test("an endless result stops at the default limit", async () => {
    const endless =
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
    assert.equal((await weir.query(endless)).rows.length, 50);
    assert.equal((await weir.query(`${endless} LIMIT -1`)).rows.length, 50);
  });

  await t.test("values compare with the source's affinities and collations", async () => {
    const count = async (rest) => (await weir.rows(`SELECT count(*) FROM ${rest}`))[0][0];
    assert.equal(await count("odd WHERE day = '2026'"), 1n);
    assert.equal(await count("odd WHERE name = 'oak'"), 1n);
    assert.equal(await count("named WHERE name = 'bo'"), 1n);
    assert.equal(await count("odd WHERE pad = 'a'"), 1n);
    assert.equal(await count("odd WHERE price = '2'"), 1n);
    assert.equal(await count("odd WHERE raw = 7"), 1n);
    assert.deepEqual(await weir.rows("SELECT value FROM strictly"), [["7"], [7n]]);
    assert.deepEqual(await weir.rows("SELECT price FROM odd"), [[2], [2.5]]);
  });

  await t.test("SQL that fails while running is the caller's mistake", async () => {
    await refused(weir.query("SELECT sum(abs(n)) FROM big"), "invalid_request", /overflow/);
    await refused(weir.query("SELECT json_extract(name, '$') FROM odd"), "invalid_request", /JSON/);
  });

  await t.test("each result limit has its label", async () => {
    const text = (bytes) => `printf('%.*c', ${bytes}, 'x')`;
    const over = (sql, detail) => refused(weir.query(sql), `limit_exceeded: compute/${detail}`);
    await over(`SELECT ${text(70_000)}`, "result_cell_bytes");
    await over("SELECT zeroblob(50000)", "result_cell_bytes");
    await over("SELECT replace(hex(zeroblob(10000)), '0', char(1))", "result_cell_bytes");
    await over("SELECT zeroblob(900000000)", "result_cell_bytes");
    await over(`SELECT ${text(40_000)}, ${text(40_000)}`, "result_row_bytes");
    await over(`SELECT ${Array(257).fill(1)}`, "result_columns");
    await over(`SELECT ${Array(2560).fill(1)}`, "result_columns");
    await over(`SELECT 1 AS ${"a".repeat(513)}`, "result_column_name_bytes");
    assert.equal((await weir.rows(`SELECT ${text(65_000)}`))[0][0].length, 65_000);
    assert.equal((await weir.rows(`SELECT ${Array(256).fill(1)}`))[0].length, 256);
  });

  await t.test("an oversized row past the limit is not an error", async () => {
    const { truncated } = await weir.query("VALUES (1), (zeroblob(100000))", { limit: 1 });
    assert.equal(truncated, true);
  });
});

test("the whole result has a bound of its own", async () => {
  await using weir = await deploy({ config: { limits: { result_bytes: 5000 } } });
  const rows = "SELECT hex(zeroblob(500)) FROM (VALUES (1), (2), (3), (4), (5), (6))";
  await refused(weir.query(rows), "limit_exceeded: compute/result_bytes");
  assert.ok(JSON.stringify(await weir.query(rows, { limit: 4 })).length <= 5000);
});

test("the order of rows does not show how an excluded column ranks them", async () => {
  const people = (name, options) => `
    CREATE TABLE ${name} (name TEXT PRIMARY KEY, team INTEGER, ssn TEXT, bio TEXT) ${options};
    INSERT INTO ${name} VALUES ('a', 1, '3', ''), ('b', 1, '1', ''), ('c', 1, '2', '');
    CREATE INDEX ${name}_by_team ON ${name} (team, ssn, name);`;
  await using weir = await deploy({
    schema: people("plain", "") + people("keyed", "WITHOUT ROWID"),
  });
  for (const rest of ["plain", "plain WHERE team = 1", "keyed", "keyed WHERE team = 1"]) {
    const rows = await weir.rows(`SELECT name, team FROM ${rest}`);
    assert.equal(rows.map(([name]) => name).join(), "a,b,c", rest);
  }
});

test("a number that a view computes compares as it does in the source", async () => {
  const schema = `
    CREATE TABLE plans (year INTEGER, raw, label TEXT, name TEXT COLLATE NOCASE);
    INSERT INTO plans VALUES (2025, 2026, '2026', 'Oak');
    CREATE VIEW next AS SELECT year + 1 AS year, raw, name || '' COLLATE NOCASE AS name FROM plans;
    CREATE VIEW failing AS SELECT json_extract(name, '$') AS value FROM plans;`;
  await using weir = await deploy({ schema });
  const sql = "SELECT next.year = label, next.raw = label, next.name = 'OAK' FROM next, plans";
  assert.deepEqual(await weir.rows(sql), [[1n, 0n, 1n]]);
  assert.deepEqual(await weir.rows(sql), [[1n, 0n, 1n]]);
  assert.deepEqual(await weir.rows("SELECT * FROM next"), [[2026n, 2026n, "Oak"]]);
  assert.deepEqual(await weir.rows("SELECT raw FROM next"), [[2026n]]);
  await refused(weir.query("SELECT value FROM failing"), "unavailable", /own data/);
});
