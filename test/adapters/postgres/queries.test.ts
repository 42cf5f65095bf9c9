import assert from "node:assert/strict";
import { deploy, refused, typed } from "../../support/deployment.ts";
import { postgresTest } from "../../support/postgres.ts";

postgresTest("queries on a PostgreSQL source", async (database, t) => {
  await database.query(`
    ALTER DATABASE ${database.name} SET TimeZone = 'Asia/Tokyo';
    CREATE TABLE orders (
      id bigint PRIMARY KEY, total numeric(10, 2), paid boolean, placed timestamp, due date,
      sizes int[], details jsonb, receipt bytea, reference uuid);
    INSERT INTO orders VALUES
      (9223372036854775807, 12.25, true, '2025-03-04 05:06:07.654321', '2025-04-01', '{4,NULL}',
        '{"n": 1234567890123456789}', '\\x00ff80', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11');
    INSERT INTO orders (id, total, paid) VALUES (1, 8.50, false);
    CREATE TABLE events AS
      SELECT n AS id, timestamptz '2026-01-01 00:00Z' + n * interval '1 hour' AS at
      FROM generate_series(0, 999) n`);
  const config = { "limits.interactive.source_rows": 100 };
  await using weir = await deploy({ source: database.url, config });

  await t.test("values arrive as typed cells, with nothing lost", async () => {
    const { rows } = await weir.query("SELECT * FROM orders WHERE paid");
    assert.deepEqual(
      rows[0].map(({ type, value }) => [type, value]),
      [
        ["integer", "9223372036854775807"],
        ["real", 12.25],
        ["integer", "1"],
        ["text", "2025-03-04 05:06:07.654321"],
        ["text", "2025-04-01"],
        ["text", "[4,null]"],
        ["text", '{"n": 1234567890123456789}'],
        ["blob", "AP+A"],
        ["text", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"],
      ],
    );
  });

  await t.test("decimals sort and add as numbers", async () => {
    assert.deepEqual(await weir.rows("SELECT total, sum(total) OVER () FROM orders ORDER BY 1"), [
      [8.5, 20.75],
      [12.25, 20.75],
    ]);
  });

  await t.test("a filter brings a table that is over the row budget within it", async () => {
    const count = "SELECT count(*) FROM events";
    await refused(weir.query(count), "limit_exceeded: source_read/source_rows");
    const day = await weir.query(`${count} WHERE at >= :day AND at < date(:day, '+1 day')`, {
      parameters: typed({ day: "2026-01-02" }),
    });
    assert.deepEqual([day.rows[0][0].value, day.source_rows], ["24", 24]);
    assert.deepEqual(await weir.rows("SELECT at FROM events WHERE id = '5'"), [
      ["2026-01-01 05:00:00"],
    ]);
  });

  await t.test("PostgreSQL habits that SQLite would answer wrongly are refused", async () => {
    for (const where of ["paid = 'true'", "due + 1 > '2025'", "placed > '2025-03-04T00:00:00Z'"]) {
      await refused(weir.query(`SELECT id FROM orders WHERE ${where}`), "invalid_request", /\w/);
    }
    const habits = [
      ["SELECT max(placed) - min(placed) FROM orders", /julianday/],
      ["WITH o AS (SELECT due AS d FROM orders) SELECT d - 7 FROM o", /julianday/],
      ["SELECT id FROM events WHERE at BETWEEN '2026-01-01' AND '2026-01-02T00:00Z'", /no T or Z/],
      ["SELECT id FROM orders WHERE 't' = paid", /1 and 0/],
      ["SELECT CASE paid WHEN 'true' THEN 1 END FROM orders", /1 and 0/],
    ];
    for (const [sql, hint] of habits) await refused(weir.query(sql), "invalid_request", hint);
    const since = (value) =>
      weir.rows("SELECT count(*) FROM orders WHERE placed > :since AND paid = TRUE", {
        parameters: typed({ since: value }),
      });
    await refused(since("2025-03-04T00:00:00Z"), "invalid_request", /no T or Z/);
    assert.deepEqual(await since("2025-03-04 00:00:00"), [[1n]]);
  });

  await t.test(
    "a column that has left the source makes only its own queries unavailable",
    async () => {
      await database.query("ALTER TABLE orders DROP due");
      await refused(weir.query("SELECT due FROM orders"), "unavailable");
      assert.deepEqual(await weir.rows("SELECT min(id) FROM orders"), [[1n]]);
    },
  );
});

postgresTest("constraints and generated columns mislead no query", async (database, t) => {
  const { rows } = await database.query("SHOW server_version_num");
  const since18 = rows[0].server_version_num >= 180_000;
  await database.query(`
    CREATE TABLE parts (
      id int UNIQUE, size int, twice int GENERATED ALWAYS AS (2 * size) ${since18 ? "VIRTUAL" : "STORED"});
    INSERT INTO parts VALUES (1, 10), (NULL, 20);
    ALTER TABLE parts ADD ${since18 ? "NOT NULL id" : "CHECK (id IS NOT NULL)"} NOT VALID`);
  await using weir = await deploy({ source: database.url });

  await t.test("a NULL from before a constraint that is not valid stays NULL", async () => {
    assert.deepEqual(await weir.rows("SELECT id FROM parts ORDER BY size"), [[1n], [null]]);
  });

  if (!since18) return;
  await t.test("a virtual column follows its expression", async () => {
    for (const factor of [3n, 4n, 5n]) {
      await database.query(`ALTER TABLE parts ALTER twice SET EXPRESSION AS (${factor} * size)`);
      assert.deepEqual(await weir.rows("SELECT sum(twice) FROM parts"), [[30n * factor]]);
    }
  });
});
