import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { connect } from "../../../adapters/postgres/connection.ts";
import { fromTypedValue } from "../../../src/values/typed-value.ts";
import { deploy, editConfig, refused, startInstance } from "../../support/deployment.ts";
import { createDatabase, serverTest, startCluster } from "../../support/postgres.ts";
import { QUERIES, retainedReads, SEED } from "../../support/retention.ts";

const INSUFFICIENT_PRIVILEGE = "42501";

const fillEvents = (salt) => `
  INSERT INTO events SELECT
    i, i * 10, nullif(i * 7 % 41, 0), ('k' || i % 3)::kind, i * ${salt + 13} % 100, 'note ' || i % 9
  FROM generate_series(1, 6000) i`;

const cheapView = (n) =>
  `CREATE OR REPLACE VIEW cheap AS SELECT kind::text, cost FROM events WHERE cost < ${n}`;

const schemaOf = (salt) => `
  CREATE TYPE kind AS ENUM ('k0', 'k1', 'k2');
  CREATE TABLE users (id int PRIMARY KEY, plan text);
  INSERT INTO users SELECT i, 'plan' || (i + ${salt}) % 4 FROM generate_series(1, 40) i;
  CREATE TABLE events (id int PRIMARY KEY, at int, user_id int, kind kind, cost int, note text);
  ${fillEvents(salt)};
  CREATE INDEX ON events (at);
  CREATE POLICY most ON events USING (id % 5 > 0);
  ${cheapView(10)}`;

/** These leave the rows from 5000 on to the open transaction. */
const WRITES = [
  (n) => `UPDATE events SET cost = cost + 1 WHERE id % 50 = ${n % 50} AND id < 5000`,
  (n) => `DELETE FROM events WHERE id = ${n}`,
  (n) => `INSERT INTO events SELECT min(id) - 1, ${n}, 3, 'k1', ${n} FROM events`,
  (n) => `UPDATE users SET plan = 'plan${n % 4}' WHERE id % 4 = 1`,
  () => "BEGIN; DELETE FROM events WHERE id < 5000; ROLLBACK",
  () => "VACUUM (FREEZE, ANALYZE) events",
];

/** Each change in the open transaction is seen only if and when it commits. */
const PENDING = [
  (n) => `UPDATE events SET cost = ${n} WHERE id >= 5000 + ${n}`,
  (n) => `SAVEPOINT s; DELETE FROM events WHERE id >= 5000 AND id % 9 = ${n % 9}; RELEASE s`,
];

const swap = (rename, a, b, spare) => [rename(a, spare), rename(b, a), rename(spare, b)].join(";");

/** These need the table to themselves, and most change what it shows without writing a row. */
const DEFINITIONS = [
  (n) => `TRUNCATE events; ${fillEvents(n)}`,
  () => "VACUUM FULL events",
  (n) => `ALTER TABLE events DROP note, ADD note text DEFAULT 'note ${n}'`,
  (n) => `ALTER TABLE events ALTER at TYPE bigint USING at + ${n}`,
  () => swap((from, to) => `ALTER TABLE events RENAME ${from} TO ${to}`, "at", "user_id", "spare"),
  () => swap((from, to) => `ALTER TYPE kind RENAME VALUE '${from}' TO '${to}'`, "k0", "k1", "k9"),
  () => "ALTER TABLE events ENABLE ROW LEVEL SECURITY",
  () => "REVOKE SELECT ON events FROM PUBLIC",
  () =>
    "REVOKE SELECT ON events FROM PUBLIC; GRANT SELECT (id, at, kind, cost) ON events TO PUBLIC",
  cheapView,
  (n) => `DROP TABLE events, users CASCADE; DROP TYPE kind; ${schemaOf(n)}`,
];
const OPEN_TO_ALL =
  "GRANT SELECT ON events TO PUBLIC; ALTER TABLE events DISABLE ROW LEVEL SECURITY";

const n = fc.integer({ min: 0, max: 99 });
const queries = fc.array(
  fc.record({ query: fc.constantFrom(...QUERIES), n, report: fc.boolean() }),
  {
    minLength: 1,
    maxLength: 3,
  },
);
const round = fc.record({ n, idleMs: fc.constantFrom(0, 18, 30, 80), queries });

/** Every change once, in a seeded order, as steps between which queries run. */
function changesOf(database, open) {
  const finish = (verb) => () => open.query(`${verb}; BEGIN`);
  const changes = [
    ...WRITES.map((sql) => [(n) => database.query(sql(n))]),
    ...PENDING.flatMap((sql) =>
      ["COMMIT", "ROLLBACK"].map((verb) => [
        (n) => open.query(sql(n)),
        // A later transaction ends first, so that the earlier one does not move the newest number.
        (n) => database.query(WRITES[n % WRITES.length](n)),
        finish(verb),
      ]),
    ),
    ...DEFINITIONS.map((sql) => [
      (n) => database.query(sql(n)),
      ...(/REVOKE|SECURITY/.test(sql(0)) ? [() => database.query(OPEN_TO_ALL)] : []),
    ]),
  ];
  const order = fc.shuffledSubarray(changes, { minLength: changes.length });
  return fc.sample(order, { seed: SEED, numRuns: 1 }).flat(2);
}

const asText = (rows) => rows.map((row) => row.map((value) => value?.toString() ?? null));

/** Both instances give PostgreSQL's own answer at the same cost, or are refused as the role is. */
async function assertAgree({ retaining, copying, reader }, sql, report) {
  const options = { limit: 100, profile: report ? "report" : "interactive" };
  const text = sql
    .replace("length(kind)", "length(kind::text)")
    .replace("SELECT *", "SELECT id, at, user_id, kind, cost, note");
  const expected = await reader.query({ text, rowMode: "array" }).catch((error) => {
    assert.equal(error.code, INSUFFICIENT_PRIVILEGE, error.message);
  });
  const costs = [];
  for (const weir of [retaining, copying]) {
    if (!expected) {
      await refused(weir.query(sql, options), "unavailable");
      continue;
    }
    const { rows, source_rows, source_bytes } = await weir.query(sql, options);
    assert.deepEqual(
      asText(rows.map((row) => row.map(fromTypedValue))),
      asText(expected.rows),
      sql,
    );
    costs.push([source_rows, source_bytes]);
  }
  if (!report) assert.deepEqual(costs[0], costs[1], sql);
}

async function interleave(clusterUrl, sharesState, t) {
  await using database = await createDatabase(clusterUrl);
  const role = await database.createRole();
  await database.query(`ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC; ${schemaOf(0)}`);
  const state = sharesState ? database.url : undefined;
  await using retaining = await deploy({ source: role.url, state });
  editConfig(retaining.configFile, { "limits.retained_bytes": 0 });
  await using copying = await startInstance(retaining.configFile, retaining.token);
  const [reader, open] = [await connect(role.url), await connect(database.url)];
  try {
    await open.query("BEGIN");
    const changes = changesOf(database, open);
    const rounds = fc.sample(round, { seed: SEED, numRuns: changes.length });
    const parties = { retaining, copying, reader };
    // Asked after each step, and has an answer that each change moves.
    const everything = `SELECT sum(at * cost), sum(user_id), max(note), count(*) FILTER (WHERE kind = 'k0' AND id % 3 = 0)
      FROM events LEFT JOIN (SELECT id AS user_id, plan FROM users) u USING (user_id) WHERE plan IS DISTINCT FROM 'plan1'`;
    for (const [index, { n, idleMs, queries }] of rounds.entries()) {
      await changes[index](n);
      await assertAgree(parties, everything, false);
      await sleep(idleMs);
      for (const { query, n, report } of queries) await assertAgree(parties, query(n), report);
    }
  } finally {
    await Promise.all([reader.end(), open.end()]);
  }
  const reuses = await retainedReads(retaining);
  t.diagnostic(`${reuses} reuses`);
  assert.ok(reuses > 20n);
}

// In a cluster that other tests write to, no stamp would ever hold.
serverTest("no answer is stale or differs with retention off", ["initdb"], async (t) => {
  await using cluster = await startCluster({ settings: { autovacuum: "off" } });
  await t.test("with the state store apart", (t) => interleave(cluster.url, false, t));
  await t.test("with the state store in the source", (t) => interleave(cluster.url, true, t));
});
