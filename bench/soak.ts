/** Sends the built server mixed traffic, and fails unless its memory and open files stay level. */

import { readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { writeSqlite } from "../test/support/deployment.ts";
import { tally } from "../test/support/labels.ts";
import { createDatabase, startCluster } from "../test/support/postgres.ts";
import { engineProcesses } from "../test/support/processes.ts";
import { seededRandom } from "../test/support/seeds.ts";
import { EVENTS, randomCall, SOAK_CONFIG } from "./soak/traffic.ts";
import { diskFolder, memory, serveBuilt } from "./support/built-weir.ts";
import { eventSchema } from "./support/event-data.ts";
import { mcpEndpoint } from "./support/mcp-endpoint.ts";
import { median, sum } from "./support/statistics.ts";

const CALLERS = 32;
const SAMPLES = 100;
const CALLS_PER_CONNECTION = 200;
const CALLS_PER_SOURCE_WRITE = 500;
/** What the last quarter of the run may exceed the second by. The first is the warm-up. */
const ALLOWANCE = { MiB: 0.05, files: 0.1 };

const { values } = parseArgs({
  options: {
    calls: { type: "string", default: "200000" },
    seed: { type: "string", default: "1" },
    postgres: { type: "boolean" },
    deno: { type: "boolean" },
  },
});
const calls = Number(values.calls);

using folder = diskFolder();
await using cluster = values.postgres ? await startCluster() : undefined;
await using database = cluster && (await createDatabase(cluster.url));
const source = database?.url ?? join(folder.path, "events.db");
const write = async (sql: string) =>
  database ? database.query(sql) : writeSqlite(source, `PRAGMA busy_timeout = 10000; ${sql}`);
await write(eventSchema(database ? "postgres" : "sqlite", EVENTS));
await using weir = await serveBuilt(folder.path, {
  source,
  state: database?.url,
  runtime: values.deno ? "deno" : "node",
  config: SOAK_CONFIG,
});
await weir.grantDatasets();

// Replacing an engine would hide its growth, so the run fails if one of these has gone.
const processes = {
  server: [weir.server.child.pid],
  engines: engineProcesses(weir.server.child.pid),
};
const samples: Record<string, number>[] = [];
const outcomes = {};
let sent = 0;

function sample(): void {
  const figures = Object.entries(processes).flatMap(([name, pids]) => [
    [`${name} MiB`, Math.round(memory(pids, "VmRSS") / 2 ** 20)],
    [`${name} files`, sum(pids.map((pid) => readdirSync(`/proc/${pid}/fd`).length))],
  ]);
  samples.push(Object.fromEntries(figures));
  weir.server.output.stderr = "";
  if (samples.length % 5 === 0) console.log(`${sent} calls: ${JSON.stringify(samples.at(-1))}`);
}

async function caller(random): Promise<void> {
  const endpoint = mcpEndpoint(`${weir.server.url}/mcp/admin`, weir.token);
  while (sent < calls) {
    const number = ++sent;
    if (number % Math.ceil(calls / SAMPLES) === 0) sample();
    if (number % CALLS_PER_SOURCE_WRITE === 0) {
      await write(`UPDATE events SET cached = 1 - cached WHERE id = ${random.between(1, EVENTS)}`);
    }
    const [message, expected = "answered"] = randomCall(random);
    const { result } = JSON.parse(await endpoint.post(JSON.stringify(message)));
    const [label, hint] = result.isError ? result.content.map(({ text }) => text) : ["answered"];
    const isBusy = label === "unavailable" && /busy/.test(hint);
    if (!isBusy && label !== expected) {
      console.log(`${label} (${hint}) is not ${expected}: ${JSON.stringify(message)}`);
      process.exitCode = 1;
    }
    tally(outcomes, isBusy ? "busy" : label);
    if (isBusy) await sleep(random.between(20, 200));
    if (random.chance(1 / CALLS_PER_CONNECTION)) endpoint.close();
  }
  endpoint.close();
}

const startedAt = performance.now();
const seeds = Array.from({ length: CALLERS }, (_, index) => Number(values.seed) * CALLERS + index);
await Promise.all(seeds.map(seededRandom).map(caller));
console.log(`${calls} calls in ${Math.round((performance.now() - startedAt) / 1000)} s:`, outcomes);

const levels = Object.keys(samples[0]).map((name) => {
  const quarters = [0, 1, 2, 3].map((quarter) => {
    const own = samples.filter((_, index) => Math.floor((4 * index) / samples.length) === quarter);
    return median(own.map((figures) => figures[name]));
  });
  const isLevel = quarters[3] <= quarters[1] * (1 + ALLOWANCE[name.split(" ")[1]]);
  if (!isLevel) process.exitCode = 1;
  return [name, { "median of each quarter": quarters.join(", "), level: isLevel }];
});
console.table(Object.fromEntries(levels));
