/** Checks the source budgets on generated data, through MCP over HTTP, and times a query at each. */

import assert from "node:assert/strict";
import { join } from "node:path";
import process from "node:process";
import { resolveLimits } from "../src/config/limits.ts";
import { writeSqlite } from "../test/support/deployment.ts";
import { series } from "../test/support/series.ts";
import { diskFolder, serveBuilt } from "./support/built-weir.ts";
import { figure, median } from "./support/statistics.ts";

const limits = resolveLimits();
const runtime = process.argv.includes("--deno") ? "deno" : "node";
const PAGE_CELL_BYTES = 32 * 1024;
const PAGES = limits.source_bytes / PAGE_CELL_BYTES;

const sales = (rows: number) => `
  CREATE TABLE sales_${rows} (id INTEGER PRIMARY KEY, region TEXT, units INTEGER, amount REAL, note TEXT);
  ${series(rows)} INSERT INTO sales_${rows}
    SELECT i, 'r' || (i * 7919 % 12), i * 31 % 50, i * 104729 % 9973 / 100.0, hex(randomblob(12)) FROM n;`;

const pages = (name: string, extra: string) => `
  CREATE TABLE ${name} (body BLOB);
  ${series(PAGES)} INSERT INTO ${name} SELECT zeroblob(${PAGE_CELL_BYTES} + (i = 1) * ${extra}) FROM n;`;

const groupBy = (rows: number) =>
  `SELECT region, sum(units), sum(amount) FROM sales_${rows} GROUP BY region`;

const interactive = limits.interactive.source_rows;
const report = limits.report.source_rows;
const ROWS = "limit_exceeded: source_read/source_rows";
const CASES = [
  ["100,000 rows", "interactive", groupBy(interactive), { source_rows: interactive }],
  ["100,001 rows", "interactive", groupBy(interactive + 1), ROWS],
  ["1,000,000 rows", "report", groupBy(report), { source_rows: report }],
  ["1,000,001 rows", "report", groupBy(report + 1), ROWS],
  [
    "256 MiB",
    "report",
    "SELECT sum(length(body)) FROM pages",
    { source_bytes: limits.source_bytes },
  ],
  [
    "256 MiB and a byte",
    "report",
    "SELECT sum(length(body)) FROM pages_over",
    "limit_exceeded: source_read/source_bytes",
  ],
] as const;

using folder = diskFolder();
const source = join(folder.path, "budgets.db");
const tables = [interactive, interactive + 1, report, report + 1].map(sales);
writeSqlite(source, [...tables, pages("pages", "0"), pages("pages_over", "1")].join(""));

// With nothing retained, every run pays for the whole copy.
const config = { "limits.retained_bytes": 0 };
await using weir = await serveBuilt(folder.path, { source, runtime, config });
const results = {};
for (const [name, profile, sql, expected] of CASES) {
  const timings = [];
  for (let run = 0; run < 5; run++) {
    const { texts, isError, ms } = await weir.call("data__query", { sql, profile });
    timings.push(ms);
    if (typeof expected === "string") {
      assert.deepEqual([isError, texts[0]], [true, expected], name);
    } else {
      assert.equal(isError, false, `${name}: ${texts}`);
      const document = JSON.parse(texts[0]);
      assert.deepEqual(document, { ...document, ...expected }, name);
    }
  }
  const ms = median(timings);
  results[name] = {
    profile,
    outcome: typeof expected === "string" ? expected : "passes",
    "median ms": figure(ms),
    "% of deadline": figure(ms / (limits[profile].runtime_seconds * 10)),
  };
}
console.log(`Source budgets on ${runtime}, with retention off:`);
console.table(results);
