import assert from "node:assert/strict";
import { loadDeployment } from "../../../adapters/deployment/load-deployment.ts";
import { readPostgresSchema } from "../../../adapters/postgres/schema-reader.ts";
import { findDrift } from "../../../src/catalog/drift.ts";
import { deploy, refused } from "../../support/deployment.ts";
import { postgresTest } from "../../support/postgres.ts";

const SCHEMA = `
  CREATE EXTENSION citext;
  CREATE SCHEMA sales; CREATE SCHEMA weir; CREATE SCHEMA closed;
  CREATE TYPE mood AS ENUM ('sad', 'glad');
  CREATE TABLE users (id int PRIMARY KEY, email citext, password_hash text, mood mood);
  COMMENT ON TABLE users IS 'People.';
  COMMENT ON COLUMN users.mood IS 'Today.';
  INSERT INTO users VALUES (1, 'dev-001@example.com', 'x', 'glad');
  CREATE TABLE sales."LineItem" (id int, user_id int REFERENCES users, UNIQUE (id) INCLUDE (user_id));
  INSERT INTO sales."LineItem" VALUES (7, 1);
  CREATE TABLE weir.accounts (name text);
  CREATE TABLE closed.vault (id int);

  CREATE TABLE visits (day date PRIMARY KEY) PARTITION BY RANGE (day);
  CREATE TABLE visits_old PARTITION OF visits FOR VALUES FROM (MINVALUE) TO ('2026-01-01');
  CREATE TABLE visits_new PARTITION OF visits DEFAULT;
  INSERT INTO visits VALUES ('2025-05-05'), ('2026-06-06');
  CREATE TABLE animals (id int PRIMARY KEY);
  CREATE TABLE cats () INHERITS (animals);
  CREATE MATERIALIZED VIEW filled AS SELECT id FROM users;
  CREATE MATERIALIZED VIEW unfilled AS SELECT id FROM users WITH NO DATA;
  CREATE EXTENSION file_fdw;
  CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
  CREATE FOREIGN TABLE outside (version text) SERVER files OPTIONS (filename 'PG_VERSION');

  CREATE FUNCTION peek(int) RETURNS text IMMUTABLE LANGUAGE sql
    AS 'SELECT password_hash FROM public.users WHERE id = $1';
  CREATE OPERATOR !!! (RIGHTARG = int, FUNCTION = peek);
  CREATE TABLE badges (id int, hint text GENERATED ALWAYS AS (peek(id)) STORED);
  CREATE VIEW by_function AS SELECT peek(1);
  CREATE VIEW by_operator AS SELECT !!! 1 AS found;
  CREATE VIEW by_query AS SELECT query_to_xml('TABLE users', true, true, '')::text AS found;
  CREATE VIEW by_table AS SELECT table_to_xml('users', true, true, '')::text AS found;
  CREATE VIEW by_statistics AS SELECT most_common_vals::text FROM pg_stats;
  CREATE VIEW by_catalog AS SELECT rolname FROM pg_authid;
  CREATE VIEW by_state AS SELECT name FROM weir.accounts;
  CREATE VIEW by_row AS SELECT id, to_json(u) AS everything FROM users u;
  CREATE VIEW harmless AS SELECT id, to_char(now(), 'YYYY') AS year FROM users WHERE email <> 'a';
  CREATE VIEW counted AS SELECT count(*) FROM users;

  CREATE TABLE partly (id int, salary int);
  INSERT INTO partly VALUES (1, 100);
  CREATE TABLE forbidden (id int);
  CREATE VIEW orphaned AS SELECT id FROM forbidden;`;

postgresTest("a schema is read as a read-only role sees it", async (database, t) => {
  const role = await database.createRole();
  await database.query(`${SCHEMA}
    GRANT USAGE ON SCHEMA sales, weir TO ${role.name};
    GRANT SELECT ON ALL TABLES IN SCHEMA public, sales, weir, closed TO ${role.name};
    REVOKE SELECT ON partly, forbidden FROM ${role.name};
    GRANT SELECT (id) ON partly TO ${role.name};
    ALTER VIEW orphaned OWNER TO ${role.name};`);
  const tables = await readPostgresSchema(role.url);
  const table = (name) => tables.find((found) => found.name === name);
  const users = { schema: "public", name: "users" };

  await t.test("every schema is read but the system's and Weir's own", () => {
    assert.deepEqual(
      [...new Set(tables.map(({ schema }) => schema))],
      ["public", "closed", "sales"],
    );
  });

  await t.test("comments and enum labels become descriptions", () => {
    assert.equal(table("users").description, "People.");
    assert.equal(table("users").columns[3].description, "Today. One of: sad, glad.");
  });

  await t.test("keys cross schemas, and hold only where PostgreSQL enforces them", () => {
    assert.deepEqual(table("LineItem").columns[1].references, { table: users, column: "id" });
    assert.deepEqual(table("LineItem").uniqueKeys, [["id"]]);
    assert.deepEqual(table("visits").uniqueKeys, [["day"]]);
    assert.deepEqual(table("animals").uniqueKeys, []);
  });

  await t.test("what cannot be published says why", () => {
    const reasons = {
      cats: /inheritance child/,
      forbidden: /SELECT privilege/,
      orphaned: /privilege/,
      unfilled: /not populated/,
      visits_new: /partition/,
      visits_old: /partition/,
      vault: /USAGE on the schema/,
    };
    const unusable = tables.filter(({ unusable }) => unusable);
    assert.deepEqual(
      unusable.map(({ name }) => name),
      Object.keys(reasons),
    );
    for (const { name, unusable: reason } of unusable) assert.match(reason, reasons[name]);
    assert.deepEqual(
      table("partly").columns.map(({ unusable }) => Boolean(unusable)),
      [false, true],
    );
  });

  await t.test("whatever can read behind PostgreSQL's records is untraceable", () => {
    assert.deepEqual(
      tables.filter(({ reads }) => reads === "untraceable").map(({ name }) => name),
      [
        "by_catalog",
        "by_function",
        "by_operator",
        "by_query",
        "by_state",
        "by_statistics",
        "by_table",
      ],
    );
    assert.equal(table("badges").columns[1].reads, "untraceable");
  });

  await t.test("a whole row reads every column, and a count reads none", () => {
    assert.deepEqual(table("by_row").reads, [{ table: users }]);
    assert.deepEqual(table("counted").reads, [{ table: users, column: null }]);
    assert.deepEqual(
      table("harmless").reads.map(({ column }) => column),
      ["id", "email"],
    );
  });

  await t.test("after init, each kind of relation answers and no side door is open", async () => {
    await using weir = await deploy({ source: role.url });
    const counts = { LineItem: 1n, visits: 2n, filled: 1n, outside: 1n, harmless: 1n, partly: 1n };
    for (const [name, count] of Object.entries(counts)) {
      assert.deepEqual(await weir.rows(`SELECT count(*) FROM ${name}`), [[count]], name);
    }
    assert.deepEqual(await weir.rows("SELECT * FROM partly"), [[1n]]);
    for (const name of ["by_row", "by_function", "visits_old", "accounts", "forbidden"]) {
      await refused(weir.query(`SELECT * FROM ${name}`), "invalid_request");
    }
  });
});

postgresTest("a user's function is trusted only with nothing to hide", async (database, t) => {
  await database.query(`
    CREATE TABLE tags (name text, api_key text);
    INSERT INTO tags VALUES ('a'), ('b');
    CREATE FUNCTION glue(text, text) RETURNS text IMMUTABLE STRICT LANGUAGE sql AS 'SELECT $1 || $2';
    CREATE AGGREGATE glued(text) (SFUNC = glue, STYPE = text);
    ALTER TABLE tags ADD twice text GENERATED ALWAYS AS (glue(name, name)) STORED;
    CREATE VIEW listed AS SELECT glued(twice ORDER BY name) AS names FROM tags;
    CREATE VIEW roles AS SELECT glued(rolname::text) AS names FROM pg_roles`);
  const source = database.url;

  await t.test("not by default", async () => {
    await using weir = await deploy({ source });
    await refused(weir.query("SELECT * FROM listed"), "invalid_request");
    await refused(weir.query("SELECT twice FROM tags"), "invalid_request");
  });

  await t.test("when everything is published, and until something is hidden", async () => {
    await using weir = await deploy({ source, publishAll: true });
    assert.deepEqual(await weir.rows("SELECT * FROM listed"), [["aabb"]]);
    await refused(weir.query("SELECT * FROM roles"), "invalid_request");

    const { config } = await loadDeployment({ config: weir.configFile, env: {} });
    const schema = await readPostgresSchema(source);
    assert.deepEqual(findDrift(config, schema), []);
    delete config.tables.tags.columns.api_key;
    const unsafe = findDrift(config, schema).filter(({ kind }) => kind === "unsafe");
    assert.deepEqual(unsafe.map(({ table, column }) => column ?? table).sort(), [
      "listed",
      "twice",
    ]);
  });

  await t.test("never beside a state store, its own or another's", async () => {
    for (const state of [source, undefined]) {
      await using weir = await deploy({ source, state, publishAll: true });
      await refused(weir.query("SELECT * FROM listed"), "invalid_request");
    }
  });
});
