/**
 * How fast Weir reads PostgreSQL: a bulk load against merely draining the same COPY, and governed
 * queries on a table far above the row budget. Run it on each runtime:
 *
 *   node --import tsx bench/postgres-load.ts [URL] [--prepare]
 *   deno run -A bench/postgres-load.ts [URL] [--prepare]
 *
 * Without a URL it uses a throwaway cluster. With one, it creates the tables `million` and
 * `ten_million` there unless they exist, and `--prepare` stops after that.
 */
import assert from "node:assert/strict";
import process from "node:process";
import { parseArgs } from "node:util";
import { connect } from "../adapters/postgres/connection.ts";
import { deploy, refused, typed } from "../test/support/deployment.ts";
import { startCluster } from "../test/support/postgres.ts";
import { openSource } from "../test/support/source-reading.ts";
import { medianMs } from "./support/timing.ts";

const LOAD_BUDGET_RATIO = 3;
const REFUSAL_BUDGET_MS = 500;
const ROUNDS = 3;

const TABLES = { million: 1_000_000, ten_million: 10_000_000 };
const COLUMN_SETS = [
  ["id", "kind", "ratio"],
  ["account", "at", "price"],
  ["kind", "at", "reference"],
];

const { values, positionals } = parseArgs({
  options: { prepare: { type: "boolean" } },
  allowPositionals: true,
});
await using cluster = positionals[0] ? undefined : await startCluster();
const url = positionals[0] ?? cluster.url;
const client = await connect(url);
try {
  for (const [name, rows] of Object.entries(TABLES)) await createTable(name, rows);
  if (!values.prepare) {
    await measureLoads();
    await measureQueries();
  }
} finally {
  await client.end();
}

async function createTable(name: string, rows: number) {
  if ((await client.query("SELECT to_regclass($1) AS found", [name])).rows[0].found) return;
  await client.query(`
    CREATE TABLE ${name} AS
      SELECT n AS id, (n * 7919::bigint % 50000) AS account, 'kind-' || n % 12 AS kind,
        n * 0.37::float8 AS ratio, (n % 100000 / 100.0)::numeric(10, 2) AS price,
        timestamptz '2025-01-01 00:00Z' + n * interval '3.217 seconds' AS at,
        md5(n::text)::uuid AS reference
      FROM generate_series(1, ${rows}) n;
    ALTER TABLE ${name} ADD PRIMARY KEY (id);
    CREATE INDEX ON ${name} (at)`);
  await client.query(`VACUUM ANALYZE ${name}`);
}

/** Receives a COPY through `pg` and does nothing with it. */
function drain(columns: string[]) {
  return new Promise((resolve, reject) => {
    client.query({
      submit: (connection) =>
        connection.query(`COPY (SELECT ${columns} FROM million) TO STDOUT (FORMAT binary)`),
      handleCopyData() {},
      handleCommandComplete() {},
      handleReadyForQuery: resolve,
      handleError: reject,
    });
  });
}

function report(what: string, figure: string, passed = true) {
  console.log(`${passed ? "ok  " : "OVER"} ${what.padEnd(44)} ${figure}`);
  if (!passed) process.exitCode = 1;
}

async function measureLoads() {
  await using source = await openSource(url);
  for (const columns of COLUMN_SETS) {
    const drained = await medianMs(ROUNDS, () => drain(columns));
    const targets = [];
    const loaded = await medianMs(ROUNDS, async () => {
      const { usage, target } = await source.copy("million", { columns });
      assert.equal(usage.rows, TABLES.million);
      targets.push(target);
    });
    for (const target of targets) source.connection.exec(`DROP TABLE ${target}`);
    const ratio = loaded / drained;
    report(
      `load 1M rows of ${columns.join(", ")}`,
      `${loaded.toFixed(0)} ms, ${ratio.toFixed(2)} × draining (${drained.toFixed(0)} ms)`,
      ratio <= LOAD_BUDGET_RATIO,
    );
  }
}

async function measureQueries() {
  await using weir = await deploy({ source: url });

  const lookup = await medianMs(2001, async (round) => {
    const id = BigInt(1 + round * 4999);
    const sql = "SELECT id, kind, price, at FROM ten_million WHERE id = :id";
    assert.equal((await weir.rows(sql, { parameters: typed({ id }) }))[0][0], id);
  });
  report("10M rows: lookup by key", `${lookup.toFixed(2)} ms`);

  const day = await medianMs(9, async (round) => {
    const parameters = typed({ from: `2025-06-1${round}`, to: `2025-06-1${round + 1}` });
    const sql = "SELECT count(*), sum(price) FROM ten_million WHERE at >= :from AND at < :to";
    const [[count]] = await weir.rows(sql, { parameters });
    assert.ok(Math.abs(Number(count) - 86_400 / 3.217) < 1);
  });
  report("10M rows: one indexed day (26,857 rows)", `${day.toFixed(1)} ms`);

  for (const [what, sql] of [
    ["unfiltered", "SELECT * FROM ten_million"],
    ["too widely filtered", "SELECT kind, sum(price) FROM ten_million WHERE id > 5 GROUP BY kind"],
  ]) {
    const label = "limit_exceeded: source_read/source_rows";
    const refusal = await medianMs(ROUNDS, () => refused(weir.query(sql), label));
    report(`10M rows: refusal, ${what}`, `${refusal.toFixed(0)} ms`, refusal < REFUSAL_BUDGET_MS);
  }
}
