import { deploy } from "../../support/deployment.ts";
import { compareRandomQueries, ROOMY, SEEDS } from "../../support/differential.ts";
import { postgresTest } from "../../support/postgres.ts";
import { randomTables } from "../../support/random-sql.ts";
import { seededRandom } from "../../support/seeds.ts";

const NOCASE = "TEXT COLLATE NOCASE";
const WHOLE = ["0", "1", "2", "3", "-1", "10"];
const DECIMALS = ["0", "1", "2", "2.5", "-1"];
const WORDS = ["'a'", "'A'", "'ab'", "'B'", "'b'", "''", "'1'", "'02'", "'1.0'", "'é'", "'É'"];
const PADDED = [...WORDS, "'a '"];
const DAYS = ["'2001-02-03'", "'2999-01-01'", "'infinity'", "'0044-03-15 BC'"];
const MOMENTS = ["'2001-02-03 00:00:00'", "'2999-01-01 00:00:00.5'", "'-infinity'"];
const UUID = "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'";
const NAN = ["'NaN'", "NULL"];

/**
 * Each mapped type, with its type in SQLite and values near the random queries' constants. A value
 * is one literal, or a pair: as PostgreSQL takes it, and as SQLite must then see it.
 */
const TYPES = [
  ["smallint", "INTEGER", WHOLE],
  ["integer", "INTEGER", WHOLE],
  ["bigint", "INTEGER", [...WHOLE, "9007199254740993"]],
  ["oid", "INTEGER", ["0", "1", "2"]],
  ["numeric(18,0)", "INTEGER", [...WHOLE, "9007199254740993", NAN]],
  ["numeric(25,0)", "TEXT", ["'1'", "'2'", "'10'", "'9007199254740993'"]],
  ["numeric(10,2)", "REAL", [...DECIMALS, NAN]],
  ["numeric", "REAL", [...DECIMALS, ["9007199254740993", "9007199254740992.0"], NAN]],
  ["money", "REAL", DECIMALS],
  ["real", "REAL", [...DECIMALS, NAN]],
  ["double precision", "REAL", [...DECIMALS, "9007199254740992.0", NAN]],
  ["boolean", "INTEGER", ["TRUE", "FALSE"]],
  ["interval", "REAL", DECIMALS.map((seconds) => [`'${seconds} seconds'`, seconds])],
  ["date", "TEXT", DAYS],
  ["timestamp", "TEXT", MOMENTS],
  ["timestamptz", "TEXT", [...MOMENTS, ["'2001-02-03 09:00+09'", MOMENTS[0]]]],
  ["time", "TEXT", ["'10:00:00'", "'02:00:00.5'"]],
  ["bytea", "BLOB", ["61", "31", ""].map((hex) => [`'\\x${hex}'`, `x'${hex}'`])],
  ["text", "TEXT", PADDED],
  ['text COLLATE "en-x-icu"', "TEXT", PADDED],
  ["varchar(9) COLLATE loose", "TEXT", PADDED],
  ["char(4)", "TEXT", [...WORDS, ["'a '", "'a'"]]],
  ["citext", NOCASE, PADDED],
  ["uuid", NOCASE, [UUID, UUID.replace("a", "1")]],
  ["grade", "TEXT", ["'b'", "'a'", "'A'", "'1'"]],
  ["word", "TEXT", PADDED],
  ["int[]", "TEXT", ["1", "1,2"].map((items) => [`'{${items}}'`, `'[${items}]'`])],
  ["json", "TEXT", ["'1'", "'1.0'", `'"a"'`]],
  ["jsonb", "TEXT", ["'1'", "'2'", "'null'"]],
  ["inet", "TEXT", ["'10.0.0.1'", "'2.0.0.0/8'"]],
].map(([native, type, values]) => ({ native, type, values: [...values, "NULL"] }));

/** Text that PostgreSQL compares in another way than SQLite does. */
const COLLATED = TYPES.filter(({ native }) => /COLLATE|citext|word/.test(native));

const SETUP = `
  SET TimeZone = 'UTC';
  CREATE EXTENSION citext;
  CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
  CREATE TYPE grade AS ENUM ('b', 'a', 'A', '1');
  CREATE DOMAIN word AS text COLLATE "sv-x-icu";`;

/** Random tables with PostgreSQL's types, which `nextType` deals out, and the SQL that makes each. */
function postgresTables(random, prefix, nextType) {
  const shared = random.pick(random.chance(0.5) ? COLLATED : TYPES);
  return randomTables(random, prefix).map((table) => {
    const columns = table.columns.map(({ name }) => {
      if (name === "id") return { name, native: "integer", type: "INTEGER" };
      return { name, ...(name === "k" && random.chance(0.6) ? shared : nextType()) };
    });
    const pairs = table.rows.map(([id]) =>
      columns.map(({ values = [id] }) => [random.pick(values)].flat()),
    );
    const definitions = columns.map(({ name, native }) =>
      name === "id" ? `id ${native} ${table.key}` : `${name} ${native}`,
    );
    const statements = [
      `CREATE TABLE ${table.name} (${definitions})`,
      ...pairs.map((row) => `INSERT INTO ${table.name} VALUES (${row.map(([given]) => given)})`),
      ...table.indexed
        .filter((name) => columns.some((it) => it.name === name && it.native !== "json"))
        .map((name) => `CREATE INDEX ON ${table.name} (${name})`),
    ];
    const rows = pairs.map((row) => row.map((pair) => pair.at(-1)));
    return { ...table, columns, rows, postgresSql: statements.join(";") };
  });
}

/** Valid in SQLite, and refused only because the column is a PostgreSQL boolean. */
const isHabit = ({ label, hint }) => label === "invalid_request" && /boolean/.test(hint);

for (const seed of SEEDS) {
  postgresTest(`pushdown changes no random query's answer (seed ${seed})`, async (database, t) => {
    const random = seededRandom(seed);
    let dealt = seed;
    const nextType = () => TYPES[(7 * dealt++) % TYPES.length];
    const schemas = Array.from({ length: 6 }, (_, i) => postgresTables(random, `t${i}_`, nextType));
    await database.query(
      SETUP +
        schemas
          .flat()
          .map((table) => table.postgresSql)
          .join(";"),
    );
    // With nothing retained, every query's filters and join keys go to the source.
    const config = { ...ROOMY.config, "limits.retained_bytes": 0 };
    await using weir = await deploy({ source: database.url, ...ROOMY, config });
    t.diagnostic(JSON.stringify(await compareRandomQueries(weir, random, schemas, isHabit)));
  });
}
