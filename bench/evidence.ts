/**
 * What the evidence adds to a key lookup through MCP over HTTP, and whether that grows with the
 * attempts that are kept. Deployments take turns of back-to-back calls. A turn is timed only once
 * its batches are flowing, so the mean includes them.
 *
 *   node --import tsx bench/evidence.ts [attempts]
 *
 * With WEIR_TEST_POSTGRES set, the state stores are new databases of that cluster.
 */
import assert from "node:assert/strict";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { initDeployment } from "../adapters/deployment/init-deployment.ts";
import { loadOptions } from "../adapters/deployment/load-options.ts";
import { serve } from "../adapters/node/serve.ts";
import { NS_PER_SECOND, systemClock } from "../src/clock.ts";
import type { Recorder } from "../src/execution/recorder.ts";
import { startServices } from "../src/services.ts";
import type { StateStore } from "../src/state/state-store.ts";
import { weirOf } from "../src/weir.ts";
import { scratchFolder, typed, writeSqlite } from "../test/support/deployment.ts";
import { createDatabase } from "../test/support/postgres.ts";
import { mcpEndpoint } from "./support/mcp-endpoint.ts";
import { KEY_LOOKUP, ORDERS_SCHEMA } from "./support/order-data.ts";
import { median, percentile, sum } from "./support/statistics.ts";

const MANY = Number(process.argv[2] ?? 1_000_000);
const MAX_ADDED = 0.25;
const MAX_GROWTH = 0.15;
const TURNS = 10;
const LEAD_IN_CALLS = 60;
const TIMED_CALLS = 250;
const SEED_ROWS = 50_000;
const DETAIL = { attempts: "received_at", attempt_sources: "received_at", receipts: "admitted_at" };

const NO_RECORDER: Recorder = {
  admit: (_attempt, _queryId, commit) => commit([], {}),
  checkpoint() {},
  finish() {},
};

async function start(name: string, recorder?: Recorder) {
  const folder = scratchFolder();
  const cluster = process.env.WEIR_TEST_POSTGRES;
  const database = cluster ? await createDatabase(cluster) : undefined;
  const source = join(folder.path, "source.db");
  writeSqlite(source, ORDERS_SCHEMA);
  const admin = "admin@example.com";
  const setup = { folder: folder.path, source, admin, state: database?.url, env: {} };
  const { token } = await initDeployment(setup);
  const options = await loadOptions({ config: join(folder.path, "weir.yaml"), env: {} });
  const state = await options.openState();
  const quiet = { ...options, log() {}, openState: async () => state };
  const weir = weirOf(await startServices(quiet, recorder), quiet);
  const server = await serve(weir, { port: 0, replaceGlobals: true });
  const endpoint = mcpEndpoint(`${server.url}/mcp/admin`, token);

  async function query(sql: string, values = {}) {
    const input = { sql, parameters: typed(values) };
    const { texts, isError } = await endpoint.call("data__query", input);
    assert.ok(!isError, texts[0]);
    return JSON.parse(texts[0]);
  }

  return {
    name,
    state,
    query,
    lookUp: (id: number) => query(KEY_LOOKUP, { id: BigInt(id) }),
    times: [] as number[],
    async [Symbol.asyncDispose]() {
      endpoint.close();
      await server.close();
      await weir.close();
      await database?.[Symbol.asyncDispose]();
      await folder[Symbol.asyncDispose]();
    },
  };
}

async function tableBytes(state: StateStore, table: string): Promise<number> {
  const sql =
    state.dialect === "postgres"
      ? `SELECT pg_total_relation_size('weir.${table}') AS bytes`
      : `SELECT pgsize AS bytes FROM dbstat WHERE name = '${table}' AND aggregate = TRUE`;
  return Number((await state.read({ sql }))[0]?.bytes);
}

/** Copies the rows of one real lookup, oldest first and a second apart, up to the present. */
async function seed(site: Awaited<ReturnType<typeof start>>, attempts: number) {
  const { state } = site;
  await site.lookUp(1);
  await sleep(200);
  const [real] = await state.read({ sql: "SELECT received_at / 1000000 AS ms FROM weir.attempts" });
  const ms = `${real?.ms} - (${attempts} - i) * CAST(1000 AS BIGINT)`;
  const idPrefix =
    state.dialect === "postgres" ? `lpad(to_hex(${ms}), 12, '0')` : `printf('%012x', ${ms})`;
  for (const [table, time] of Object.entries(DETAIL)) {
    const originals = await state.read({ sql: `SELECT * FROM weir.${table}` });
    const columns = Object.keys(originals[0] ?? {});
    const values = columns.map((column) => {
      if (column === time) return `${time} - (${attempts} - i) * CAST(${NS_PER_SECOND} AS BIGINT)`;
      if (column === "attempt_id") return `${idPrefix} || substr(attempt_id, 13)`;
      return column === "query_id" ? `substr(i || 'x' || query_id, 1, 32)` : column;
    });
    await state.write([
      { sql: `CREATE TABLE weir.original AS SELECT * FROM weir.${table}` },
      { sql: `DELETE FROM weir.${table}` },
    ]);
    for (let first = 0; first < attempts; first += SEED_ROWS) {
      const last = Math.min(first + SEED_ROWS, attempts) - 1;
      const sql = `
        WITH RECURSIVE n(i) AS (SELECT ${first} UNION ALL SELECT i + 1 FROM n WHERE i < ${last})
        INSERT INTO weir.${table} (${columns}) SELECT ${values} FROM n CROSS JOIN weir.original`;
      await state.transaction((session) => session.run({ sql }));
    }
    await state.write([{ sql: "DROP TABLE weir.original" }]);
  }
}

const mean = (times: number[]) => sum(times) / times.length;
const percent = (share: number) => `${(share * 100).toFixed(1)}%`;

await using none = await start("no recorder", NO_RECORDER);
await using few = await start("from 1000 attempts");
await using many = await start(`from ${MANY} attempts`);
await seed(few, 1000);
await seed(many, MANY);
for (const table of Object.keys(DETAIL)) {
  const bytes = (await tableBytes(many.state, table)) / MANY;
  console.log(`${table}: ${bytes.toFixed(0)} bytes per attempt`);
}

const sites = [none, few, many];
for (let turn = -1; turn < TURNS; turn++) {
  for (const site of turn % 2 ? sites : sites.toReversed()) {
    for (let call = -LEAD_IN_CALLS; call < TIMED_CALLS; call++) {
      const startedAt = performance.now();
      await site.lookUp(1 + Math.abs(call));
      if (turn >= 0 && call >= 0) site.times.push(performance.now() - startedAt);
    }
    await sleep(120);
  }
}
for (const { name, times } of sites) {
  const spread = `median ${median(times).toFixed(3)}, p99 ${percentile(times, 0.99).toFixed(3)}`;
  console.log(`${name}: mean ${mean(times).toFixed(3)} ms, ${spread}`);
}
const added = mean(few.times) / mean(none.times) - 1;
const growth = mean(many.times) / mean(few.times) - 1;
console.log(`evidence adds ${percent(added)} to the mean (budget ${percent(MAX_ADDED)})`);
console.log(`${MANY} attempts add ${percent(growth)} to that (budget ${percent(MAX_GROWTH)})`);
if (!(added < MAX_ADDED && growth < MAX_GROWTH)) process.exitCode = 1;

const from = systemClock.now() - 7200n * NS_PER_SECOND;
const HOUR = "received_at >= :from AND received_at < :from + 3600000000000";
for (const [name, sql, values] of [
  ["an hour of executions", `SELECT COUNT(*) FROM data_query_executions WHERE ${HOUR}`, { from }],
  ["an hour of phases", `SELECT COUNT(duration_ns) FROM data_query_phases WHERE ${HOUR}`, { from }],
  [
    "an hour of executions joined with their phases",
    `SELECT COUNT(*) FROM data_query_executions AS e
    JOIN data_query_phases AS p USING (tenant_id, attempt_id)
    WHERE ${HOUR.replaceAll("received_at", "e.received_at")} AND p.phase = 'compute'`,
    { from },
  ],
  ["a search with no range", "SELECT COUNT(*) FROM data_query_executions WHERE query_id = ''", {}],
] as const) {
  const startedAt = performance.now();
  const { rows } = await many.query(sql, values);
  const took = (performance.now() - startedAt).toFixed(0);
  console.log(`${name}: ${rows[0][0].value} rows in ${took} ms`);
}
