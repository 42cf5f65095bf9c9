import assert from "node:assert/strict";
import fc from "fast-check";
import { descriptionQuery, liveRelation } from "../../../../adapters/postgres/live-relation.ts";
import { whereClause } from "../../../../adapters/postgres/pushdown/where-clause.ts";
import { combine, renderFilter } from "../../../../src/snapshot/row-filter.ts";
import { quoteName } from "../../../../src/values/text.ts";
import { postgresTest } from "../../../support/postgres.ts";
import { seeded } from "../../../support/seeds.ts";
import { compare, openSource } from "../../../support/source-reading.ts";

const SEARCH = seeded(3, 1500);

const WHOLE = ["0", "1", "-1", "2", "32767"];
const LONG = [...WHOLE, "9007199254740993", "-999999999999999999"];
const FLOATS = ["0", "-0", "0.1", "1", "-2.5", "16777217", "1e30", "Infinity", "-Infinity", "NaN"];
const WORDS = [
  ...[
    "",
    " ",
    "a",
    "A",
    "a ",
    "ab",
    "AB",
    "aB_",
    "B",
    "Z",
    "_",
    "[",
    "I",
    "i",
    "é",
    "É",
    "e\u0301",
  ],
  ...["ß", "10", "9", "50%", "it's", "a\\b", "\\", "😀", "\uff21", "a\nb"],
];
const DAYS = [
  ...["2026-01-01", "2026-01-31", "2026-02-01", "2025-12-31", "0001-01-01", "9999-12-31"],
  ...["10000-01-01", "20260-01-01", "2026-01-15 BC", "0001-12-31 BC", "infinity", "-infinity"],
];
const MOMENTS = [
  ...DAYS,
  ...["2026-01-31 23:59:59.999999", "2026-01-01 00:00:00.1", "2026-01-01 00:00:00.000001"],
  ...["2026-01-15 12:30:00", "9999-12-31 23:59:59.999999"],
];

/** Every mapped type, with the values at which a careless comparison goes wrong. */
const VALUES_OF_TYPE = {
  smallint: WHOLE,
  integer: WHOLE,
  bigint: [...LONG, "9223372036854775807", "-9223372036854775808"],
  oid: ["0", "1", "4294967295"],
  boolean: ["t", "f"],
  "numeric(18,0)": [...LONG, "NaN"],
  "numeric(25,0)": [...LONG, "NaN"],
  "numeric(10,2)": ["0", "0.10", "8.50", "-12.25", "NaN"],
  numeric: [
    ...["0", "0.1", "0.10000000000000000001", "-0.1", "1e400", "-1e400", "1e-400", "NaN"],
    ...["9007199254740993", "9007199254740995", "-9007199254740993", "9007199254740992.5"],
  ],
  money: ["0", "0.10", "-12.25"],
  real: FLOATS,
  "double precision": [...FLOATS, "5e-324", "9007199254740992"],
  interval: ["0", "1 month", "30 days", "1 year", "360 days", "-0.1 seconds"],
  timestamp: MOMENTS,
  timestamptz: MOMENTS,
  date: DAYS,
  time: ["00:00", "09:30:00.5", "24:00"],
  bytea: ["", "\\x00", "\\x00ff", "\\x61", "\\x80"],
  text: WORDS,
  'text COLLATE "C"': WORDS,
  'text COLLATE "en-x-icu"': WORDS,
  "text COLLATE loose": WORDS,
  "varchar(9) COLLATE loose": WORDS,
  "char(4)": WORDS,
  "char(4) COLLATE loose": WORDS,
  "extensions.citext": WORDS,
  name: WORDS,
  word: WORDS,
  uuid: ["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "00000000-0000-0000-0000-000000000000"],
  mood: ["sad", "Happy", "it's ok"],
  feeling: ["sad", "Happy"],
  moment: MOMENTS,
  "int[]": ["{}", "{4,NULL}"],
  json: ["null", '{"a":  1}'],
  jsonb: ["null", '"A"', "1.0", "1"],
  inet: ["10.0.0.1", "9.0.0.0/8"],
  pair: ["(,)", "(1,)", "(1,a)"],
};
/** Published as TEXT, though their types map to something else. */
const AS_TEXT = ["bigint", "numeric", "real", "boolean", "money", "interval", "bytea"];

const COLUMNS = [
  ...Object.keys(VALUES_OF_TYPE).map((type) => ({ name: type, type })),
  ...AS_TEXT.map((type) => ({ name: `${type} as text`, type })),
];

async function createSamples(database) {
  await database.query(`
    CREATE SCHEMA extensions;
    CREATE EXTENSION citext SCHEMA extensions;
    CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
    CREATE TYPE mood AS ENUM ('sad', 'Happy', 'it''s ok');
    CREATE TYPE pair AS (a int, b text);
    CREATE DOMAIN feeling AS mood;
    CREATE DOMAIN moment AS timestamptz;
    CREATE DOMAIN word AS text COLLATE "sv-x-icu";
    CREATE TABLE samples (id int, ${COLUMNS.map(({ name, type }) => `${quoteName(name)} ${type}`)});
    CREATE INDEX ON samples (text);
    CREATE INDEX ON samples (${quoteName('text COLLATE "en-x-icu"')});
    SET TimeZone = 'UTC';
    ALTER DATABASE ${database.name} SET TimeZone = 'America/St_Johns';
    ALTER DATABASE ${database.name} SET DateStyle = 'SQL, DMY';
    ALTER DATABASE ${database.name} SET standard_conforming_strings = off;`);
  for (let id = 0; id < 60; id++) {
    const row = COLUMNS.map(({ type }) => VALUES_OF_TYPE[type]).map(
      (values) => values[id % (values.length + 1)] ?? null,
    );
    const places = [id, ...row].map((_, index) => `$${index + 1}`);
    await database.query(`INSERT INTO samples VALUES (${places})`, [id, ...row]);
  }
}

/** Operands at and around a column's values, with its affinity applied as the engine does. */
function operandsFor(values, affinity) {
  const near = values.flatMap((value) => {
    if (typeof value === "bigint") {
      return [value, BigInt.asIntN(64, value + 1n), Number(value), Number(value) - 0.5];
    }
    if (typeof value === "number") {
      return [value, value * (1 + 2 ** -52), value * (1 - 2 ** -53), Number(value.toPrecision(6))];
    }
    if (typeof value !== "string") return value ? [value] : [];
    const starts = [1, 4, 7, 9, 10, 13, 19, 20].map((end) => [...value].slice(0, end).join(""));
    return [
      value,
      value,
      value.toUpperCase(),
      value.toLowerCase(),
      `${value} `,
      `${value}0`,
      ...starts,
    ];
  });
  const texts = ["", "x", "2026-13", "2026-01-31T00", "\\' OR true --", "'); SELECT 1; --"];
  const numbers = [0.5, 2n, 9007199254740993n, 1e19, -1e300, Infinity, -Infinity];
  const far = [Uint8Array.of(0x61), ...texts, ...(affinity === "TEXT" ? [] : numbers)];
  return fc.oneof({ arbitrary: fc.constantFrom(...near), weight: 4 }, fc.constantFrom(...far));
}

function testsOf(column, operand) {
  const pattern = fc
    .tuple(operand, fc.constantFrom("?", "?%", "?%", "%?", "?_%", "_?"))
    .map(([value, shape]) => shape.split("?").join(String(value)));
  const op = fc.constantFrom("=", "<>", "<", "<=", ">", ">=");
  return fc
    .oneof(
      { arbitrary: fc.record({ kind: fc.constant("compare"), op, operand }), weight: 8 },
      fc.record({ kind: fc.constant("in"), operands: fc.array(operand, { minLength: 1 }) }),
      { arbitrary: fc.record({ kind: fc.constant("like"), operand: pattern }), weight: 2 },
      fc.record({ kind: fc.constantFrom("null", "not_null") }),
    )
    .map((test) => ({ ...test, column }));
}

const joined = (term) =>
  fc
    .tuple(fc.constantFrom("and", "or"), fc.array(term, { minLength: 1, maxLength: 3 }))
    .map(([kind, terms]) => combine(kind, terms));

postgresTest("a pushed filter keeps exactly the rows that SQLite matches", async (database) => {
  await createSamples(database);
  await using source = await openSource(database.url);
  for (const column of source.tables.get("samples").columns) {
    if (column.name.endsWith(" as text")) column.type = "TEXT";
  }
  await using read = await source.begin("samples", { timeoutMs: 600_000 });
  const whole = await read.copy("samples");
  const rows = whole.rows();
  const matching = (filter) => {
    const bindings = [];
    const where = renderFilter(filter, quoteName, bindings);
    const select = `SELECT id FROM ${whole.target} WHERE ${where} ORDER BY id`;
    return source.connection.prepare(select).rows(bindings).flat();
  };
  const byColumn = COLUMNS.map(({ name }, index) => {
    const values = [...new Set(rows.map((row) => row[index + 1]))];
    return testsOf(name, operandsFor(values, read.describe("samples").columns.get(name).affinity));
  });
  const ofOneColumn = fc.oneof(...byColumn.map(joined));
  let pushedWhole = 0;

  await fc.assert(
    fc.asyncProperty(
      fc.oneof(...byColumn, ofOneColumn, ofOneColumn, ...Array(12).fill(joined(ofOneColumn))),
      async (filter) => {
        const pushed = read.pushable("samples", filter);
        const copy = await read.copy("samples", { columns: ["id"], filter });
        const copied = copy.rows().flat();
        source.connection.exec(`DROP TABLE ${copy.target}`);
        assert.deepEqual(copied, matching(pushed));
        assert.ok(matching(filter).every((id) => copied.includes(id)));
        if (pushed === filter) pushedWhole++;
      },
    ),
    SEARCH,
  );
  assert.ok(pushedWhole > 0.8 * SEARCH.numRuns, `only ${pushedWhole} filters were pushed whole`);
});

postgresTest("pushed filters use the source's indexes", async (database, t) => {
  const columns = {
    id: "n",
    amount: "(n / 100.0)::numeric(10, 2)",
    ratio: "n::real",
    name: `('user' || n) COLLATE "en-x-icu"`,
    sku: `md5(n::text) COLLATE "C"`,
    code: "n::char(8)",
    key: "md5(n::text)::uuid",
    email: "('User' || n)::citext",
    state: "(CASE n WHEN 5 THEN 'rare' ELSE 'usual' END)::state",
    at: "timestamptz '2026-01-01' + n * interval '10 minutes'",
    day: "date '2000-01-01' + n",
  };
  await database.query(`
    CREATE EXTENSION citext;
    CREATE TYPE state AS ENUM ('usual', 'rare');
    CREATE TABLE events AS
      SELECT ${Object.entries(columns).map(([name, sql]) => `${sql} AS ${name}`)}
      FROM generate_series(1, 20000) n;
    ${Object.keys(columns)
      .map((name) => `CREATE INDEX by_${name} ON events (${name});`)
      .join("")}
    ANALYZE events;`);
  await using source = await openSource(database.url);
  const table = source.tables.get("events");
  const [description] = Object.values((await database.query(descriptionQuery(table))).rows[0]);
  const relation = liveRelation(table, JSON.stringify(description));
  const scope = { columns: relation.columns, traits: { utf8: true, foldsAscii: true } };
  const range = (column, from, to) => [compare(column, ">=", from), compare(column, "<", to)];

  const filters = {
    id: [{ kind: "in", column: "id", operands: [5n, 6.0, 2n ** 40n] }],
    amount: [compare("amount", "=", 0.07)],
    ratio: range("ratio", 5.5, 9n),
    name: [compare("name", "=", "user5")],
    sku: [{ kind: "like", column: "sku", operand: "C4CA%" }],
    code: [compare("code", "=", "5")],
    key: [compare("key", "=", "C4CA4238-A0B9-2382-0DCC-509A6F75849B")],
    email: [compare("email", "=", "USER5")],
    state: [compare("state", "=", "rare")],
    at: [...range("at", "2026-02-01", "2026-02-02"), compare("name", "<>", "x")],
    day: [{ kind: "like", column: "day", operand: "2026-01%" }],
  };
  for (const [name, terms] of Object.entries(filters)) {
    await t.test(name, async () => {
      const where = whereClause(combine("and", terms), scope);
      const { rows } = await database.query(`EXPLAIN ANALYZE SELECT * FROM events WHERE ${where}`);
      const plan = rows.map((row) => row["QUERY PLAN"]).join("\n");
      assert.match(plan, new RegExp(`Index Scan (on|using) by_${name} `));
      assert.doesNotMatch(plan, /Seq Scan|actual time=\S+ rows=\d{4}/);
      assert.doesNotMatch(rows[0]["QUERY PLAN"], /rows=0 loops/);
    });
  }
});
