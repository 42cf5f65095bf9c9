import assert from "node:assert/strict";
import { readPostgresSchema } from "../../../adapters/postgres/schema-reader.ts";
import { postgresTest } from "../../support/postgres.ts";
import { openSource } from "../../support/source-reading.ts";

/** For each type: its storage class, then pairs of PostgreSQL input and snapshot value. */
const CASES = {
  smallint: ["INTEGER", ["-32768", -32768n]],
  integer: ["INTEGER", ["2147483647", 2147483647n]],
  bigint: [
    "INTEGER",
    ["9223372036854775807", 2n ** 63n - 1n],
    ["-9223372036854775808", -(2n ** 63n)],
  ],
  oid: ["INTEGER", ["4294967295", 4294967295n]],
  boolean: ["INTEGER", ["t", 1n], ["f", 0n]],
  "numeric(18,0)": [
    "INTEGER",
    ["-999999999999999999", -999999999999999999n],
    ["100000000", 100000000n],
    ["0", 0n],
    ["NaN", null],
  ],
  "numeric(19,0)": ["TEXT", ["9999999999999999999", "9999999999999999999"]],
  "numeric(10,2)": ["REAL", ["8.50", 8.5], ["-0.07", -0.07], ["0", 0]],
  numeric: [
    "REAL",
    ["9007199254740993", 9007199254740992],
    ["0.1234567890123456789012345", Number("0.1234567890123456789012345")],
    ["1e400", Infinity],
    ["1e-400", 0],
    ["NaN", null],
  ],
  money: ["REAL", ["-1234.56", -1234.56]],
  real: ["REAL", ["0.1", Math.fround(0.1)], ["NaN", null]],
  "double precision": [
    "REAL",
    ["0.1", 0.1],
    ["5e-324", 5e-324],
    ["-Infinity", -Infinity],
    ["NaN", null],
  ],
  interval: ["REAL", ["1 day 00:00:01.5", 86401.5], ["-1 month", -2592000], ["1 year", 31557600]],
  timestamp: [
    "TEXT",
    ["2025-03-04 05:06:07.654321", "2025-03-04 05:06:07.654321"],
    ["1969-12-31 23:59:50.10", "1969-12-31 23:59:50.1"],
    ["2000-02-29 00:00:00", "2000-02-29 00:00:00"],
    ["0044-03-15 12:00:00.5 BC", "0044-03-15 12:00:00.5 BC"],
    ["294276-12-31 23:59:59.999999", "294276-12-31 23:59:59.999999"],
    ["infinity", "infinity"],
    ["-infinity", "-infinity"],
  ],
  timestamptz: ["TEXT", ["2025-03-04 05:06:07.25+09", "2025-03-03 20:06:07.25"]],
  date: [
    "TEXT",
    ["2024-02-29", "2024-02-29"],
    ["0001-12-31 BC", "0001-12-31 BC"],
    ["5874897-12-31", "5874897-12-31"],
    ["-infinity", "-infinity"],
  ],
  time: ["TEXT", ["04:05:06.70", "04:05:06.7"], ["24:00", "24:00:00"]],
  timetz: ["TEXT", ["04:05+02", "04:05:00+02"]],
  bytea: ["BLOB", ["\\x00ff80", Uint8Array.of(0, 255, 128)], ["", new Uint8Array()]],
  text: [
    "TEXT",
    ["", ""],
    ["\ufeffé😀", "\ufeffé😀"],
    ["007", "007"],
    ["x".repeat(41), "x".repeat(41)],
  ],
  "char(5)": ["TEXT", [" ab", " ab"]],
  uuid: ["TEXT", ["A0EEBC999C0B4EF8BB6D6BB9BD380A11", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"]],
  citext: ["TEXT", ["MiXed", "MiXed"]],
  mood: ["TEXT", ["so so", "so so"]],
  "int[]": ["TEXT", ["{4,NULL}", "[4,null]"], ["{{1},{2}}", "[[1],[2]]"], ["{}", "[]"]],
  "timestamptz[]": ["TEXT", ['{"2025-01-01 09:00+09"}', '["2025-01-01T00:00:00+00:00"]']],
  "float8[]": ["TEXT", ["{0.30000000000000004}", "[0.30000000000000004]"]],
  "bytea[]": ["TEXT", ['{"\\\\xff"}', '["\\\\xff"]']],
  "interval[]": ["TEXT", ['{"1 day"}', '["1 day"]']],
  json: ["TEXT", ['{"a":  "\\u0000"}', '{"a":  "\\u0000"}']],
  jsonb: ["TEXT", ['{"n":1234567890123456789}', '{"n": 1234567890123456789}']],
  cents: ["INTEGER", ["12", 12n]],
  few_cents: ["INTEGER", ["3", 3n]],
  inet: ["TEXT", ["10.0.0.1", "10.0.0.1"]],
  daterange: ["TEXT", ["[2025-03-04,2025-03-05]", "[2025-03-04,2025-03-06)"]],
  pair: ["TEXT", ["(,)", "(,)"]],
  hstore: ["TEXT", ["a=>1", '"a"=>"1"']],
};

postgresTest(
  "every type maps to one value, whatever the server's settings",
  async (database, t) => {
    await database.query(`
    CREATE EXTENSION citext;
    CREATE EXTENSION hstore;
    CREATE TYPE mood AS ENUM ('sad', 'so so');
    CREATE TYPE pair AS (a int, b text);
    CREATE DOMAIN cents AS numeric(12, 0);
    CREATE DOMAIN few_cents AS cents;
    ALTER DATABASE ${database.name} SET TimeZone = 'Asia/Tokyo';
    ALTER DATABASE ${database.name} SET DateStyle = 'German, DMY';
    ALTER DATABASE ${database.name} SET IntervalStyle = 'iso_8601';
    ALTER DATABASE ${database.name} SET extra_float_digits = -5;
    ALTER DATABASE ${database.name} SET bytea_output = 'escape';
    CREATE TABLE exact (price numeric(30, 10), big bigint, cash money, flag boolean, raw bytea);
    INSERT INTO exact VALUES (12345678901234567890.1, 5, 1234.5, true, '\\xff');`);
    for (const [type, [, ...pairs]] of Object.entries(CASES)) {
      await database.query(`CREATE TABLE "of ${type}" (id serial, value ${type})`);
      for (const [input] of [...pairs, [null]]) {
        await database.query(`INSERT INTO "of ${type}" (value) VALUES ($1)`, [input]);
      }
    }
    const schema = await readPostgresSchema(database.url);
    await using source = await openSource(database.url);

    for (const [type, [storage, ...pairs]] of Object.entries(CASES)) {
      await t.test(type, async () => {
        const values = (await source.rows(`of ${type}`)).map(([, value]) => value);
        assert.deepEqual(values, [...pairs.map(([, value]) => value), null]);
        const drafted = schema.find(({ name }) => name === `of ${type}`).columns[1];
        assert.equal(drafted.type, storage);
        assert.equal(drafted.unit === undefined, /^(smallint|integer|bigint|oid|text)$/.test(type));
      });
    }

    await t.test("uuid and citext compare without case", async () => {
      for (const [type, collation] of [
        ["uuid", "NOCASE"],
        ["citext", "NOCASE"],
        ["text", "BINARY"],
      ]) {
        assert.equal(
          (await source.describe(`of ${type}`)).columns.get("value").collation,
          collation,
        );
      }
    });

    await t.test("a column published as TEXT keeps every digit", async () => {
      for (const column of source.tables.get("exact").columns) column.type = "TEXT";
      assert.deepEqual(await source.rows("exact"), [
        ["12345678901234567890.1000000000", "5", "1234.50", "true", "\\xff"],
      ]);
    });
  },
);
