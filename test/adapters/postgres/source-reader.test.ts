import assert from "node:assert/strict";
import process from "node:process";
import { connect } from "../../../adapters/postgres/connection.ts";
import { WeirError } from "../../../src/errors.ts";
import { deploy, refused } from "../../support/deployment.ts";
import { startPooler } from "../../support/pooler.ts";
import { createDatabase, postgresTest, serverTest, startCluster } from "../../support/postgres.ts";
import { engineProcesses } from "../../support/processes.ts";
import { compare, openSource } from "../../support/source-reading.ts";
import { eventually } from "../../support/waiting.ts";

const ITEMS = `
  CREATE TABLE items (id int PRIMARY KEY, at timestamptz);
  INSERT INTO items VALUES (1, '2026-01-01 00:00Z');
  CREATE VIEW slow AS SELECT 1 AS id FROM pg_sleep(600);`;
const ITEM_ROWS = [[1n, "2026-01-01 00:00:00"]];

/** Resolves once `count` backends of the database wait for `event`. */
function waiting({ query }, event, count) {
  const sql = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = $1";
  return eventually(async () => (await query(sql, [event])).rowCount === count);
}

async function assertCancels(source, database) {
  const controller = new AbortController();
  await using read = await source.begin("slow", { signal: controller.signal, timeoutMs: 600_000 });
  const copy = read.copy("slow");
  await waiting(database, "PgSleep", 1);
  controller.abort(new WeirError("cancelled"));
  await assert.rejects(copy, { reason: "cancelled" });
  await waiting(database, "PgSleep", 0);
  assert.deepEqual(await source.rows("items"), ITEM_ROWS);
}

postgresTest("giving up on a slow view stops its backend", async (database, t) => {
  await database.query(ITEMS);
  await using source = await openSource(database.url);

  await t.test("when the signal aborts", () => assertCancels(source, database));

  await t.test("when the time is up", async () => {
    await using read = await source.begin("slow", { timeoutMs: 1000 });
    await refused(read.copy("slow"), "deadline_exceeded: source_read");
    await waiting(database, "PgSleep", 0);
  });

  await t.test("when the engine is killed, and so cannot send a cancellation", async () => {
    const others = engineProcesses(process.pid);
    const config = { "limits.interactive.runtime_seconds": 600 };
    await using weir = await deploy({ source: database.url, config });
    const call = refused(weir.query("SELECT * FROM slow"), "unavailable");
    await waiting(database, "PgSleep", 1);
    process.kill(
      engineProcesses(process.pid).find((id) => !others.includes(id)),
      "SIGKILL",
    );
    await call;
    await waiting(database, "PgSleep", 0);
  });

  await t.test("when a caller of Weir leaves, which also frees the slot", async () => {
    const config = { "limits.interactive.runtime_seconds": 600 };
    await using weir = await deploy({ source: database.url, config });
    const controller = new AbortController();
    const call = weir.query("SELECT * FROM slow", {}, { signal: controller.signal });
    await waiting(database, "PgSleep", 1);
    controller.abort();
    await assert.rejects(call, { reason: "cancelled" });
    await waiting(database, "PgSleep", 0);
    assert.deepEqual(await weir.rows("SELECT * FROM items"), ITEM_ROWS);
  });
});

postgresTest("a read is not misled by concurrent changes", async (database, t) => {
  const role = await database.createRole();
  await database.query(`${ITEMS}
    CREATE VIEW item_ids AS SELECT id FROM items;
    CREATE TABLE many AS SELECT n FROM generate_series(1, 300000) n;
    GRANT SELECT (id) ON items TO ${role.name}`);
  await using source = await openSource(database.url);
  await using narrow = await openSource(role.url);
  const writer = await connect(database.url);

  const readers = [
    ["a table", source, "items"],
    ["a view", source, "item_ids"],
    ["a table that the role cannot lock", narrow, "items"],
  ];
  for (const [index, [what, reader, name]] of readers.entries()) {
    await t.test(`${what} is not seen empty while it is truncated and refilled`, async () => {
      await reader.rows(name);
      await writer.query(`BEGIN; TRUNCATE items; INSERT INTO items VALUES (${index})`);
      const rows = reader.rows(name, { columns: ["id"] });
      await waiting(database, "relation", 1);
      await writer.query("COMMIT");
      assert.deepEqual(await rows, [[BigInt(index)]]);
    });
  }

  await t.test("a changed column type is decoded as it now is", async () => {
    await database.query("DROP VIEW item_ids; ALTER TABLE items ALTER id TYPE float8");
    assert.deepEqual(await source.rows("items", { columns: ["id"] }), [[2]]);
    assert.equal((await source.describe("items")).integerKey, undefined);
  });

  await t.test("a revoked column is absent", async () => {
    await database.query(`REVOKE SELECT (id) ON items FROM ${role.name}`);
    assert.equal((await narrow.describe("items")).columns.size, 0);
  });

  await t.test(
    "a paused idle read gives way when a query queues behind DDL that it blocks",
    async () => {
      await using idle = await source.begin("many", { idle: true });
      let answered;
      const pause = async () => {
        answered ??= (async () => {
          const change = writer.query("ALTER TABLE many ADD extra int");
          await waiting(database, "relation", 1);
          const rows = await source.rows("many", { filter: compare("n", "=", 5n) });
          await change;
          return rows;
        })();
        await answered;
      };
      await assert.rejects(idle.copy("many", { pause }), { reason: "cancelled" });
      assert.deepEqual(await answered, [[5n]]);
    },
  );
  await writer.end();
});

postgresTest("cells of every size arrive whole, across many batches", async (database) => {
  await database.query(`
    CREATE TABLE sized AS
      SELECT n, repeat(chr(200 + n % 50), n * n % 9000) AS body, decode(repeat('00ff', n % 70), 'hex') AS raw
      FROM generate_series(1, 2000) n;
    CREATE TABLE huge AS SELECT 1 AS id, repeat('x', 20000000) AS body`);
  await using source = await openSource(database.url);
  const { rows } = await database.query("SELECT * FROM sized ORDER BY n");
  const expected = rows.map(({ n, body, raw }) => [BigInt(n), body, new Uint8Array(raw)]);
  assert.deepEqual(await source.rows("sized"), expected);
  await refused(source.copy("huge"), "limit_exceeded: source_read/source_cell_bytes", /huge\.body/);
});

postgresTest("a source's own errors reach the caller as fixed text", async (database) => {
  await database.query(`
    CREATE TABLE words AS SELECT 'hunter2' AS word;
    CREATE VIEW failing AS SELECT word::int FROM words;
    CREATE MATERIALIZED VIEW emptied AS SELECT 1 AS one`);
  await using source = await openSource(database.url);
  const error = await refused(
    source.copy("failing"),
    "unavailable",
    /failed while it was being read/,
  );
  assert.doesNotMatch(JSON.stringify(error) + error.stack, /hunter2/);
  await database.query("REFRESH MATERIALIZED VIEW emptied WITH NO DATA");
  await refused(source.copy("emptied"), "unavailable", /not populated/);
  assert.deepEqual(await source.rows("words"), [["hunter2"]]);
});

postgresTest("a database in another encoding is read as UTF-8, or refused", async () => {
  const encoded = (encoding) =>
    createDatabase(
      process.env.WEIR_TEST_POSTGRES,
      `TEMPLATE template0 LOCALE 'C' ENCODING ${encoding}`,
    );
  await using windows = await encoded("WIN1252");
  await windows.query("CREATE TABLE words AS SELECT unnest(ARRAY['a', 'é', '€']) AS word");
  await using source = await openSource(windows.url);
  assert.deepEqual(await source.rows("words", { filter: compare("word", ">", "a") }), [
    ["é"],
    ["€"],
  ]);
  // `€` sorts below `é` in this encoding, and the others are not in it at all.
  for (const operand of ["é", "😀", "a\0"]) {
    assert.equal((await source.rows("words", { filter: compare("word", ">", operand) })).length, 3);
  }

  await using unchecked = await encoded("SQL_ASCII");
  await unchecked.query("CREATE TABLE words (id int, word text)");
  await unchecked.query("INSERT INTO words VALUES (1, 'é'), (2, E'\\xff')");
  await using mixed = await openSource(unchecked.url);
  await refused(mixed.copy("words"), "unavailable", /not valid text/);
  assert.deepEqual(await mixed.rows("words", { filter: compare("id", "=", 1n) }), [[1n, "é"]]);
});

serverTest(
  "the source may restart, and sit behind PgBouncer",
  ["initdb", "pgbouncer"],
  async (t) => {
    await using cluster = await startCluster({ settings: { timezone: "Asia/Tokyo" } });
    const query = async (sql, args, url = cluster.url) => {
      const client = await connect(url);
      return client.query(sql, args).finally(() => client.end());
    };
    await query(ITEMS);
    await using pooler = await startPooler(cluster);
    await using pooled = await openSource(pooler.url);
    await using weir = await deploy({ source: cluster.url });

    await t.test(
      "PgBouncer in transaction mode serves reads, and keeps none of their settings",
      async () => {
        // Two open reads make it open both of its connections, which it then takes in turn.
        const reads = [await pooled.begin("items"), await pooled.begin("items", { idle: true })];
        for (const read of reads) await read.end();
        const filter = compare("at", "=", "2026-01-01 00:00:00");
        for (let turn = 0; turn < 5; turn++) {
          assert.deepEqual(await pooled.rows("items", { filter }), ITEM_ROWS);
          const { rows } = await query(
            `SELECT current_setting('TimeZone') AS zone, current_setting('statement_timeout') AS timeout,
           (SELECT count(*) FROM pg_prepared_statements) AS prepared`,
            [],
            pooler.url,
          );
          assert.deepEqual(rows, [{ zone: "Asia/Tokyo", timeout: "0", prepared: "0" }]);
        }
      },
    );

    await t.test("a cancellation passes through PgBouncer", () => assertCancels(pooled, { query }));

    await t.test("the first query after a restart succeeds", async () => {
      assert.deepEqual(await weir.rows("SELECT * FROM items"), ITEM_ROWS);
      await cluster.restart();
      assert.deepEqual(await weir.rows("SELECT * FROM items"), ITEM_ROWS);
      assert.deepEqual(await pooled.rows("items"), ITEM_ROWS);
    });

    await t.test("a source that is down is unavailable, even with its rows retained", async () => {
      await cluster.stop();
      await refused(weir.query("SELECT * FROM items"), "unavailable", /cannot be reached/);
    });
  },
);
