import assert from "node:assert/strict";
import { deploy } from "../../support/deployment.ts";
import { postgresTest } from "../../support/postgres.ts";

postgresTest("the order of rows tells nothing about an excluded column", async (database, t) => {
  // `ssn` is excluded by its name, and falls as `id` rises. The settings favour index scans.
  await database.query(`
    ALTER DATABASE ${database.name} SET enable_seqscan = off;
    ALTER DATABASE ${database.name} SET random_page_cost = 0.01;
    CREATE TABLE plain AS SELECT n AS id, n % 1000 AS team, -n AS ssn FROM generate_series(1, 3000) n;
    CREATE TABLE covered AS TABLE plain;
    CREATE TABLE computed AS TABLE plain;
    CREATE TABLE partial AS TABLE plain;
    CREATE TABLE parted (LIKE plain) PARTITION BY RANGE (id);
    CREATE TABLE only_part PARTITION OF parted DEFAULT;
    INSERT INTO parted TABLE plain;
    CREATE VIEW inner_view AS SELECT id, team FROM plain;
    CREATE VIEW outer_view AS SELECT id, team FROM inner_view;
    CREATE VIEW parted_view AS SELECT id, team FROM parted;
    CREATE TABLE open AS SELECT id, team, ssn AS rank FROM plain;`);
  await using weir = await deploy({ source: database.url, config: { "limits.retained_bytes": 0 } });
  const idsOf = async (name) => (await weir.rows(`SELECT id FROM ${name} WHERE team = 7`)).flat();
  const names = ["plain", "covered", "computed", "partial", "parted", "outer_view", "parted_view"];
  for (const name of names) await idsOf(name);

  await database.query(`
    CREATE INDEX ON plain (team, ssn);
    CREATE INDEX ON covered (ssn) INCLUDE (id, team);
    CREATE INDEX ON computed (team, (ssn + 1));
    CREATE INDEX ON partial (ssn) WHERE team = 7;
    CREATE INDEX ON only_part (team, ssn);
    CREATE INDEX ON open (team, rank);`);
  await database.query("VACUUM ANALYZE");

  for (const name of names) {
    await t.test(name, async () => assert.deepEqual(await idsOf(name), [7n, 1007n, 2007n]));
  }
  await t.test("an index of published columns is still scanned in its own order", async () => {
    assert.deepEqual(await idsOf("open"), [2007n, 1007n, 7n]);
  });
});
