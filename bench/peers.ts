/**
 * Times Weir against DBHub and MCP Toolbox through MCP over HTTP, one server at a time and each from
 * a cold start, and checks that their answers agree. Run it with `--help` for the options.
 */

import assert from "node:assert/strict";
import { join } from "node:path";
import { Command } from "commander";
import { connect } from "../adapters/postgres/connection.ts";
import { resolveLimits } from "../src/config/limits.ts";
import { writeSqlite } from "../test/support/deployment.ts";
import { startCluster } from "../test/support/postgres.ts";
import {
  type Contender,
  installPeers,
  startDbhub,
  startToolbox,
  startWeir,
} from "./peers/contenders.ts";
import { SCENARIOS, type Timed } from "./peers/scenarios.ts";
import { diskFolder } from "./support/built-weir.ts";
import { eventSchema, writeEventFile } from "./support/event-data.ts";
import { figure } from "./support/statistics.ts";

const options = new Command("bench/peers.ts")
  .option("--sources <names...>", "what to read", ["sqlite", "postgres"])
  .option("--scenarios <names...>", "what to time", Object.keys(SCENARIOS))
  .option("--servers <names...>", "whom to time", ["weir", "weir-same-cluster", "dbhub", "toolbox"])
  .option("--events <rows>", "rows in the event table", Number, 990_000)
  .option("--refreshes <count>", "of the dashboard", Number, 9)
  .option("--runtime <name>", "node or deno, for Weir", "node")
  .option("--peers <folder>", "install the peers here, and keep them")
  .option("--detail", "print every statement's time")
  .parse()
  .opts();

const WRITE = "UPDATE events SET request = request || 'x' WHERE id = 1";
const MiB = 2 ** 20;

using folder = diskFolder();
const peers = options.peers ?? join(folder.path, "peers");
if (options.servers.some((name) => !name.startsWith("weir"))) installPeers(peers);

async function sqliteSource() {
  const address = join(folder.path, "events.db");
  writeEventFile(address, options.events);
  return {
    address,
    write: async () => writeSqlite(address, WRITE),
    [Symbol.asyncDispose]: async () => {},
  };
}

async function postgresSource() {
  const cluster = await startCluster({ settings: { fsync: "on" } });
  const client = await connect(cluster.url);
  await client.query(eventSchema("postgres", options.events));
  await client.query("VACUUM ANALYZE");
  await client.query("CHECKPOINT");
  return {
    address: cluster.url,
    write: async () => void (await client.query(WRITE)),
    async emptyState() {
      await client.query("DROP SCHEMA IF EXISTS weir CASCADE");
      return cluster.url;
    },
    async [Symbol.asyncDispose]() {
      await client.end();
      await cluster.stop();
    },
  };
}

async function start(name: string, { address, emptyState }): Promise<Contender | undefined> {
  const setup = { source: address, runtime: options.runtime };
  if (name === "dbhub") return startDbhub(peers, address);
  if (name === "toolbox") return startToolbox(peers, address);
  if (name === "weir") return startWeir(folder.path, setup);
  return emptyState && startWeir(folder.path, { ...setup, state: await emptyState() });
}

/** Servers write numbers as they like, and sum reals in their own order. */
function assertAgree(actual: readonly Timed[], expected: readonly Timed[], name: string) {
  expected.forEach(({ sql, rows }, index) => {
    const message = `${name} disagrees on: ${sql}`;
    assert.equal(actual[index].rows.length, rows.length, message);
    rows.forEach((row, at) => {
      for (const [column, value] of Object.entries(row)) {
        const other = actual[index].rows[at][column];
        assert.ok(other === value || Math.abs(other - value) <= Math.abs(value) * 1e-9, message);
      }
    });
  });
}

const footprint = { readyMs: [], idleBytes: [], peakBytes: [0] };

async function time(scenario, contender: Contender, write): Promise<Timed[]> {
  const { weir } = contender;
  if (!weir) return scenario.run({ contender, write, ...options });
  footprint.readyMs.push(weir.readyMs);
  footprint.idleBytes.push(weir.residentBytes());
  const query = async (sql: string, profile: string) => {
    const answer = await contender.query(sql, profile);
    if (profile === "report") footprint.peakBytes.push(weir.peakResidentBytes());
    return answer;
  };
  return scenario.run({ contender: { ...contender, query }, write, ...options });
}

for (const sourceName of options.sources) {
  await using source = await (sourceName === "postgres" ? postgresSource() : sqliteSource());
  const table = {};
  for (const scenario of options.scenarios.map((name) => SCENARIOS[name])) {
    const results: Record<string, Timed[]> = {};
    for (const name of options.servers) {
      await using contender = await start(name, source);
      if (!contender) continue;
      results[name] = await time(scenario, contender, source.write);
      assertAgree(results[name], Object.values(results)[0], name);
      for (const [label, ms] of Object.entries(
        scenario.figures(results[name].map((it) => it.ms)),
      )) {
        table[label] = { ...table[label], [name]: figure(ms) };
      }
    }
    if (options.detail) printDetail(results);
  }
  for (const row of Object.values(table)) {
    const faster = Math.min(row.dbhub ?? Infinity, row.toolbox ?? Infinity);
    if (row.weir && faster < Infinity) row["faster peer ÷ weir"] = figure(faster / row.weir);
  }
  console.log(`\n${sourceName}, ${options.events} events, in ms. All answers agree.`);
  console.table(table);
}

if (footprint.readyMs.length > 0) {
  const most = (values: number[], unit = 1) => Math.round(Math.max(...values) / unit);
  console.log(
    `Weir at its worst: first answer ${most(footprint.readyMs)} ms after launch,`,
    `${most(footprint.idleBytes, MiB)} MiB idle, ${most(footprint.peakBytes, MiB)} MiB at peak`,
    `under a cap of ${resolveLimits().memory_bytes / MiB} MiB.`,
  );
}

function printDetail(results: Record<string, Timed[]>) {
  const all = Object.entries(results);
  all[0][1].slice(0, 200).forEach(({ sql }, index) => {
    const times = all.map(([name, timed]) => `${name} ${timed[index].ms.toFixed(1).padStart(7)}`);
    console.log(times.join("  "), sql.replace(/\s+/g, " ").slice(0, 130));
  });
}
