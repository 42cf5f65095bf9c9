import assert from "node:assert/strict";
import { SQL_SCOPE } from "../../support/accounts.ts";
import { startPooler } from "../../support/pooler.ts";
import { postgresTest, serverTest, startCluster } from "../../support/postgres.ts";
import { relayTo } from "../../support/relay.ts";
import { accessOn, storeAt, UNAVAILABLE } from "../../support/state.ts";

const ONE = { sql: "SELECT 1 AS n" };
const PREPARED = { sql: "SELECT COUNT(*) AS n FROM pg_prepared_statements" };
const at = (url) => storeAt({ kind: "postgres", url });

postgresTest("the store keeps to its schema, and overrides unsafe defaults", async (database) => {
  await database.query(`
    CREATE TABLE accounts (a int);
    ALTER DATABASE ${database.name} SET synchronous_commit = off;
    ALTER DATABASE ${database.name} SET default_transaction_isolation = 'repeatable read'`);
  await using store = at(database.url);
  const state = await store.open();
  const settings = {
    sql: `SELECT current_setting('synchronous_commit') AS sync,
                 current_setting('transaction_isolation') AS isolation`,
  };
  const expected = [{ sync: "on", isolation: "read committed" }];
  assert.deepEqual((await state.write([settings]))[0].rows, expected);
  assert.deepEqual((await state.transaction((session) => session.run(settings))).rows, expected);
  const outside = await database.query(
    "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
  );
  assert.deepEqual(outside.rows, [{ tablename: "accounts" }]);
  assert.ok((await state.read(PREPARED))[0].n > 0n, "a direct session keeps its statements");
});

postgresTest("a role needs only to own the schema", async (database) => {
  const role = await database.createRole();
  await using store = at(role.url);
  await assert.rejects(store.open(), { name: "SetupError", message: /must own the schema/ });
  await database.query(`CREATE SCHEMA weir AUTHORIZATION ${role.name}`);
  assert.deepEqual(await (await store.open()).read(ONE), [{ n: 1n }]);
});

postgresTest("someone else's schema of the same name is refused", async (database) => {
  await database.query("CREATE SCHEMA weir; CREATE TABLE weir.levels (a int)");
  await using store = at(database.url);
  await assert.rejects(store.open(), { name: "SetupError", message: /did not make/ });
});

postgresTest("a failure says what kind it is", async ({ url }) => {
  await using store = at(url);
  const state = await store.open();
  const change = { sql: "DELETE FROM weir.accounts" };
  const readOnly = { sql: "SET TRANSACTION READ ONLY" };
  await assert.rejects(state.write([readOnly, change]), { fault: "read_only" });
  await assert.rejects(state.read({ sql: "SELECT 1 FROM weir.gone" }), { fault: "damaged" });
});

postgresTest("a server that goes silent is given up on, and used again later", async ({ url }) => {
  await using relay = await relayTo(url);
  await using store = at(relay.url);
  const state = await store.open();
  relay.silent = true;
  const waits = [state.read(ONE), state.write([ONE]), state.view(), state.view()];
  await Promise.all(waits.map((wait) => assert.rejects(wait, UNAVAILABLE)));
  relay.silent = false;
  assert.deepEqual(await state.read(ONE), [{ n: 1n }]);
});

serverTest("the store outlives a restart", ["initdb"], async () => {
  await using cluster = await startCluster();
  await using store = at(cluster.url);
  const access = await accessOn(store);
  const { token } = await access.member();
  const interrupted = access.state.transaction(async (session) => {
    await session.run({ sql: "UPDATE weir.accounts SET disabled = 1" });
    await cluster.restart();
  });
  await assert.rejects(interrupted, { ...UNAVAILABLE, fault: "unreachable" });
  assert.ok(await access.authenticate(token));
});

serverTest("the store works through a transaction pooler", ["initdb", "pgbouncer"], async () => {
  await using cluster = await startCluster();
  await using pooler = await startPooler(cluster);
  await using store = at(pooler.url);
  const instances = await Promise.all([accessOn(store), accessOn(store), accessOn(store)]);
  const members = await Promise.all(instances.map((access) => access.member("admin", SQL_SCOPE)));
  for (const access of instances) {
    const authorities = await Promise.all(members.map(({ jwt }) => access.authenticate(jwt)));
    assert.deepEqual(
      authorities.map(({ grant }) => grant.scope),
      members.map(() => SQL_SCOPE),
    );
    assert.deepEqual(await access.state.read(PREPARED), [{ n: 0n }]);
  }
});
