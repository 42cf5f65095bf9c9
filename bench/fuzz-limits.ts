/** Sends the built server, under a memory cap, a request at ten times each limit, and times it. */

import assert from "node:assert/strict";
import { join } from "node:path";
import process from "node:process";
import { OVERSIZED } from "../test/fuzz/oversized.ts";
import { ORDERS, SCHEMA } from "../test/semantic/shop.ts";
import { writeSqlite } from "../test/support/deployment.ts";
import { send } from "../test/support/http.ts";
import { diskFolder, serveBuilt } from "./support/built-weir.ts";
import { figure, median } from "./support/statistics.ts";

const MOST_MS = 100;
const CAP_MIB = 64;
const RUNS = 5;

using folder = diskFolder();
const source = join(folder.path, "shop.db");
writeSqlite(source, SCHEMA);
process.env.NODE_OPTIONS = `--max-old-space-size=${CAP_MIB}`;
await using weir = await serveBuilt(folder.path, {
  source,
  config: { datasets: { orders: ORDERS }, "limits.memory_bytes": CAP_MIB * 2 ** 20 },
});
await weir.grantDatasets();

async function post(text: Uint8Array | string) {
  const options = { base: weir.server.url, token: weir.token, text };
  const startedAt = performance.now();
  const { status, body } = await send({ fetch: (it) => fetch(it) }, "POST", "/mcp/admin", options);
  const refusal = status === 200 ? body.result.content[0].text : `HTTP ${status}`;
  return { refusal, ms: performance.now() - startedAt };
}

// The first use of `fetch` loads it, which is no part of the server's time.
await post("{}");
const idleBytes = weir.residentBytes();
const results = {};
for (const [name, text, expected] of OVERSIZED) {
  const body = new TextEncoder().encode(text);
  const timings = [];
  for (let run = 0; run < RUNS; run++) {
    const { refusal, ms } = await post(body);
    assert.equal(refusal, expected, name);
    timings.push(ms);
  }
  const slowest = Math.max(...timings);
  if (slowest > MOST_MS) process.exitCode = 1;
  results[name] = {
    refusal: expected,
    "median ms": figure(median(timings)),
    "slowest ms": figure(slowest),
  };
}
console.table(results);
const mebibytes = (bytes: number) => `${Math.round(bytes / 2 ** 20)} MiB`;
console.log(`The server's heap and the engine's SQLite heap were each capped at ${CAP_MIB} MiB.`);
console.log(
  `Resident, both: ${mebibytes(idleBytes)} before, ${mebibytes(weir.peakResidentBytes())} at peak.`,
);
if (process.exitCode) console.log(`A refusal took more than ${MOST_MS} ms.`);
