import assert from "node:assert/strict";
import { connect } from "../../../adapters/postgres/connection.ts";
import { postgresTest, serverTest, startCluster } from "../../support/postgres.ts";
import { compare, openSource } from "../../support/source-reading.ts";
import { eventually } from "../../support/waiting.ts";

postgresTest("a fingerprint moves with its table, and with nothing else", async (database, t) => {
  const role = await database.createRole();
  const group = await database.createRole();
  await database.query(`
    CREATE TYPE mood AS ENUM ('sad', 'glad');
    CREATE TYPE size AS ENUM ('small');
    CREATE TABLE other (n int);
    CREATE TABLE facts (id int, mood mood, sizes size[], a int, b int) PARTITION BY RANGE (id);
    CREATE TABLE low PARTITION OF facts FOR VALUES FROM (0) TO (10);
    CREATE TABLE high (LIKE facts);
    INSERT INTO facts VALUES (1, 'sad', '{small}', 1, 2), (2, 'glad', NULL, 3, 4);
    INSERT INTO high VALUES (11);
    GRANT SELECT ON facts TO ${group.name};
    GRANT ${group.name} TO ${role.name};`);
  await using source = await openSource(role.url);

  await t.test("other tables and undone work leave it alone", async () => {
    const before = await source.fingerprint("facts");
    await database.query("INSERT INTO other VALUES (1); ALTER TABLE other ADD m int");
    await database.query("BEGIN; DELETE FROM facts; ROLLBACK");
    await database.query("VACUUM FREEZE facts");
    assert.equal(await source.fingerprint("facts"), before);
  });

  await t.test("an old transaction that commits late moves it", async () => {
    const late = await connect(database.url);
    await late.query("BEGIN; UPDATE facts SET a = 0 WHERE id = 1");
    await database.query("UPDATE facts SET a = 0 WHERE id = 2");
    const before = await source.fingerprint("facts");
    await late.query("COMMIT");
    await late.end();
    assert.notEqual(await source.fingerprint("facts"), before);
  });

  await t.test("a renamed enum label is filtered by its new name", async () => {
    await database.query("ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'");
    const request = { columns: ["id"], filter: compare("mood", "=", "blue") };
    assert.deepEqual(await source.rows("facts", request), [[1n]]);
  });

  const changes = [
    "INSERT INTO facts VALUES (3)",
    "UPDATE low SET a = 9 WHERE id = 3",
    "DELETE FROM facts WHERE id = 3",
    "ALTER TYPE size RENAME VALUE 'small' TO 'tiny'",
    "ALTER TABLE facts ATTACH PARTITION high FOR VALUES FROM (10) TO (20)",
    "ALTER TABLE facts RENAME a TO c; ALTER TABLE facts RENAME b TO a; ALTER TABLE facts RENAME c TO b",
    "ALTER TABLE facts DROP a, ADD a int DEFAULT 7",
    "ALTER TABLE facts ALTER b TYPE int USING b + 1",
    "TRUNCATE low",
    "ALTER TABLE facts DETACH PARTITION high",
    `REVOKE ${group.name} FROM ${role.name}`,
  ];
  for (const change of changes) {
    await t.test(change.replaceAll(/weir_test_\w+/g, "a role"), async () => {
      const before = await source.fingerprint("facts");
      await database.query(change);
      assert.notEqual(await source.fingerprint("facts"), before);
    });
  }
});

postgresTest("only rows that nothing but a commit can change are retainable", async (database) => {
  await database.query(`
    CREATE TABLE plain (id int PRIMARY KEY);
    CREATE TABLE parted (id int) PARTITION BY LIST (id);
    CREATE MATERIALIZED VIEW stored AS SELECT 1 AS id;
    CREATE UNLOGGED TABLE unlogged (id int);
    CREATE TABLE named (relation regclass);
    CREATE TABLE nested (whole plain)`);
  await using source = await openSource(database.url);
  const retainable = async () => {
    await using read = await source.begin([...source.tables.keys()]);
    return [...source.tables.keys()].filter((name) => read.describe(name).retainable);
  };
  assert.deepEqual(await retainable(), ["parted", "plain", "stored"]);

  await database.query(`
    ALTER TABLE plain ENABLE ROW LEVEL SECURITY;
    CREATE TABLE heir () INHERITS (plain);
    CREATE EXTENSION file_fdw;
    CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
    CREATE FOREIGN TABLE far PARTITION OF parted DEFAULT SERVER files OPTIONS (filename 'PG_VERSION')`);
  assert.deepEqual(await retainable(), ["stored"]);
  assert.equal((await source.describe("plain")).integerKey, undefined);
});

serverTest(
  "a stamp holds only while the cluster is still",
  ["initdb", "pg_basebackup"],
  async (t) => {
    await using primary = await startCluster({ settings: { autovacuum: "off" } });
    const [early, late] = [await connect(primary.url), await connect(primary.url)];
    await early.query("CREATE TABLE facts (id int)");
    await using standby = await startCluster({ standbyOf: primary.url });
    await using source = await openSource(primary.url);
    await using replica = await openSource(standby.url);
    const replayed = (count) =>
      eventually(async () => (await replica.rows("facts")).length === count);

    await t.test("reading leaves it alone, and a read has the same one", async () => {
      const before = await source.stamp();
      await using read = await source.begin("facts");
      await read.copy("facts");
      assert.deepEqual([read.stamp, await source.stamp()], [before, before]);
      await eventually(async () => {
        await using onStandby = await replica.begin("facts");
        return onStandby.stamp === (await replica.stamp());
      });
    });

    await t.test("a change of schema is seen after a run of reads with one stamp", async () => {
      for (let read = 0; read < 4; read++) await source.describe("facts");
      await early.query("ALTER TABLE facts ALTER id TYPE float8");
      assert.equal((await source.describe("facts")).columns.get("id").affinity, "REAL");
    });

    await t.test("a commit between two others moves it, on a standby too", async () => {
      const oldest = await connect(primary.url);
      await oldest.query("BEGIN; INSERT INTO facts VALUES (0)");
      await early.query("BEGIN; INSERT INTO facts VALUES (1)");
      await late.query("INSERT INTO facts VALUES (2)");
      await replayed(1);
      const before = [await source.stamp(), await replica.stamp()];
      await early.query("COMMIT");
      await replayed(2);
      assert.notEqual(await source.stamp(), before[0]);
      assert.notEqual(await replica.stamp(), before[1]);
      await Promise.all([oldest, early, late].map((client) => client.end()));
    });

    await t.test("a restart moves it, and the fingerprint too", async () => {
      const before = [await source.stamp(), await source.fingerprint("facts")];
      await primary.restart();
      assert.notEqual(await source.stamp(), before[0]);
      assert.notEqual(await source.fingerprint("facts"), before[1]);
    });
  },
);
