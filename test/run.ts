// Runs the suite: `npm test`, or `npm run test:deno`. Arguments narrow it to files or folders.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { findProgram, startCluster } from "./support/postgres.ts";

const { values, positionals } = parseArgs({
  options: { deno: { type: "boolean" } },
  allowPositionals: true,
});

// Each test file also runs an engine process, so more files than cores would starve them.
const concurrency = String(Math.min(availableParallelism(), 4));
const files = (positionals.length > 0 ? positionals : ["test"]).flatMap(testFilesIn).sort();
const nodeOptions = ["--test", "--test-reporter=spec", `--test-concurrency=${concurrency}`];
const [program, ...options] = values.deno
  ? ["deno", "test", "--allow-all", "--no-check", "--parallel"]
  : [process.execPath, "--import", "tsx", ...nodeOptions];

let runner;
// Staying alive until the runner has ended is what lets the cluster be removed.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => runner?.kill(signal));

const postgres = await findPostgres();
try {
  const env = { ...process.env, DENO_JOBS: concurrency, WEIR_TEST_POSTGRES: postgres.url };
  runner = spawn(program, [...options, ...files], { env, stdio: "inherit" });
  const [code] = await once(runner, "exit");
  process.exitCode = code ?? 1;
} catch (error) {
  console.error(`Could not start ${program}: ${error.message}`);
  process.exitCode = 1;
} finally {
  await postgres.stop?.();
}
if (!postgres.url) {
  console.log(`\nThe PostgreSQL tests did not run: ${postgres.missing}.`);
  console.log("Install the PostgreSQL server, or set WEIR_TEST_POSTGRES to a superuser's URL.");
}

function testFilesIn(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path, { recursive: true })
    .filter((name) => name.endsWith(".test.ts"))
    .map((name) => join(path, name));
}

async function findPostgres() {
  if (process.env.WEIR_TEST_POSTGRES) return { url: process.env.WEIR_TEST_POSTGRES };
  if (!findProgram("initdb")) return { missing: "initdb was not found" };
  return await startCluster();
}
