import assert from "node:assert/strict";
import { test } from "node:test";
import { quoteName } from "../../src/values/text.ts";
import { deploy, refused } from "../support/deployment.ts";

const MARKER = "zqxmarker";

const SCHEMA = `
  CREATE TABLE users (
    id INTEGER PRIMARY KEY, name TEXT, password_hash TEXT,
    shout AS (upper(echo)), echo AS (trim(password_hash)), kept AS (lower("PASSWORD_HASH")) STORED,
    initial AS (substr(name, 1, 1))
  );
  CREATE INDEX by_hash ON users (password_hash, name);
  CREATE TABLE login_tokens (value TEXT PRIMARY KEY, user_id INTEGER REFERENCES users);
  CREATE TABLE visits (id INTEGER PRIMARY KEY, presented TEXT REFERENCES login_tokens);
  CREATE TABLE people (ssn INTEGER PRIMARY KEY, name TEXT);
  INSERT INTO users (id, name, password_hash) VALUES (1, 'dev-001', '${MARKER}');
  INSERT INTO login_tokens VALUES ('${MARKER}', 1);
  INSERT INTO visits VALUES (1, '${MARKER}');
  INSERT INTO people VALUES (987654321, 'dev-001');

  CREATE VIRTUAL TABLE search5 USING fts5(body);
  CREATE VIRTUAL TABLE search4 USING fts4(body);
  CREATE VIRTUAL TABLE terms USING fts5vocab(search5, row);
  INSERT INTO search5 SELECT password_hash FROM users;
  INSERT INTO search4 SELECT password_hash FROM users;

  CREATE VIEW everything AS SELECT * FROM users;
  CREATE VIEW aliased AS SELECT password_hash AS x FROM users;
  CREATE VIEW listed (x) AS SELECT u.'password_hash' FROM users u;
  CREATE VIEW stacked AS SELECT x FROM aliased;
  CREATE VIEW filtered AS SELECT id FROM users WHERE password_hash LIKE 'z%';
  CREATE VIEW is_set AS SELECT password_hash IS NULL AS x FROM users;
  CREATE VIEW measured AS SELECT length(password_hash) AS x FROM users;
  CREATE VIEW extreme AS SELECT max(password_hash) AS x FROM users;
  CREATE VIEW probed AS SELECT 'a' IN (SELECT password_hash FROM users) AS x;
  CREATE VIEW outer_joined AS SELECT p.name FROM users u RIGHT JOIN people p ON p.name = u.kept;
  CREATE VIEW ordered AS SELECT id FROM users ORDER BY password_hash LIMIT 1;
  CREATE VIEW nested AS WITH c AS MATERIALIZED (SELECT echo FROM users) SELECT (SELECT * FROM c) x;
  CREATE VIEW united AS SELECT name FROM users UNION SELECT value FROM login_tokens;
  CREATE VIEW joined AS SELECT id FROM users NATURAL JOIN (SELECT 'a' AS password_hash);
  CREATE VIEW windowed AS SELECT rank() OVER (ORDER BY password_hash) AS r FROM users;
  CREATE VIEW indexed_view AS SELECT password_hash AS x FROM users INDEXED BY by_hash;
  CREATE VIEW unpacked AS SELECT j.value FROM users, json_each(json_array(kept)) AS j;
  CREATE VIEW member AS SELECT ('a', 1) IN login_tokens AS x;
  CREATE VIEW by_rowid AS SELECT _rowid_ AS x FROM people;
  CREATE VIEW over_search AS SELECT body FROM search5;
  CREATE VIEW over_shadow AS SELECT c0 FROM search5_content;
  CREATE VIEW pages AS SELECT data FROM sqlite_dbpage;
  CREATE VIEW hashed AS SELECT sha3_query('SELECT password_hash FROM users') AS x;

  CREATE VIEW names AS SELECT id, name, initial FROM users;
  CREATE VIEW headcount AS SELECT count(*) AS n FROM users JOIN names USING (id);
  ANALYZE;`;

test("under a default init, no query reaches a secret by any side door", async (t) => {
  await using weir = await deploy({ schema: SCHEMA });
  const page = (rest) =>
    weir.weir.callTool(weir.token, "data__catalog", { schema: "admin_sql", limit: 50, ...rest });
  const tables = (await page()).tables.filter(({ name }) => !/^data_query_|audit_/.test(name));
  const { exclusions } = await page({ section: "exclusions" });

  await t.test("only the harmless tables, views and columns are published", () => {
    assert.deepEqual(
      Object.fromEntries(tables.map(({ name, columns }) => [name, columns.map((c) => c.name)])),
      {
        headcount: ["n"],
        names: ["id", "name", "initial"],
        people: ["name"],
        users: ["id", "name", "initial"],
        visits: ["id"],
      },
    );
  });

  await t.test("everything published can be read, and holds no trace of it", async () => {
    for (const { name } of tables) {
      const { rows } = await weir.query(`SELECT * FROM ${name}`);
      assert.equal(rows.length, 1);
      assert.doesNotMatch(JSON.stringify(rows), new RegExp(`${MARKER}|987654321`, "i"));
    }
  });

  await t.test("everything excluded has a reason, and is refused", async () => {
    assert.ok(exclusions.some(({ table }) => table === "search4_segdir"));
    for (const { table, column, reason } of exclusions) {
      assert.ok(reason.length > 10);
      const sql = `SELECT ${column ? quoteName(column) : "count(*)"} FROM ${quoteName(table)}`;
      await refused(weir.query(sql), "invalid_request");
    }
  });

  await t.test("nor does SQL that goes round the catalog", async () => {
    for (const sql of [
      "SELECT id FROM users WHERE password_hash LIKE 'z%'",
      "SELECT rowid FROM people",
      "SELECT * FROM main.login_tokens",
      "SELECT * FROM src.users",
      "SELECT * FROM sqlite_stat4",
      "SELECT * FROM search5('z*')",
      "SELECT ('a', 1) IN login_tokens",
    ]) {
      await refused(weir.query(sql), "invalid_request");
    }
  });
});
