/**
 * Times every tool through HTTP, the library and the command line, from the build, on Node and Deno,
 * with a small and a large catalog, and with narrow and wide rows.
 */

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runCli, runJson } from "../test/support/cli.ts";
import { writeSqlite } from "../test/support/deployment.ts";
import { series } from "../test/support/series.ts";
import { BUILT, builtFile, diskFolder, serveBuilt } from "./support/built-weir.ts";
import { figure, median } from "./support/statistics.ts";

const ROWS = 5000;
const WIDE_COLUMNS = 100;
const CALLS = 300;

const numbers = (count: number) => Array.from({ length: count }, (_, index) => index);

function schema(tables: number): string {
  const wide = numbers(WIDE_COLUMNS);
  const filler = numbers(12).map((n) => `c${n} ${n % 2 ? "TEXT" : "INTEGER"}`);
  return `BEGIN;
    CREATE TABLE narrow (id INTEGER PRIMARY KEY, kind TEXT, amount INTEGER);
    ${series(ROWS)} INSERT INTO narrow SELECT i, 'kind-' || (i % 7), i * 37 % 1000 FROM n;
    CREATE TABLE wide (id INTEGER PRIMARY KEY, ${wide.map((n) => `c${n} TEXT`)});
    ${series(ROWS)} INSERT INTO wide SELECT i, ${wide.map(() => "hex(randomblob(10))")} FROM n;
    ${numbers(tables - 2)
      .map((n) => `CREATE TABLE other_${n} (id INTEGER PRIMARY KEY, ${filler});`)
      .join("")}
    COMMIT`;
}

const BY_KIND = { dataset: "sales", dimensions: ["kind"], measures: ["amount"] };
const CONFIG = {
  "datasets.sales": {
    table: "narrow",
    dimensions: { kind: { column: "kind", type: "text" } },
    measures: { amount: { aggregate: "sum", column: "amount" } },
  },
  "reports.coaching_context": { description: "Amounts by kind.", query: BY_KIND },
};
const SCOPE = {
  capabilities: ["discover", "query", "admin_sql"],
  datasets: [{ dataset: "sales", fields: ["kind", "amount"] }],
};

const CASES = {
  "catalog, logical": ["data__catalog", {}],
  "catalog, 25 tables": ["data__catalog", { schema: "admin_sql" }],
  "SQL, 1 narrow row": ["data__query", { sql: "SELECT * FROM narrow WHERE id = 77" }],
  "SQL, 1 wide row": ["data__query", { sql: "SELECT * FROM wide WHERE id = 77" }],
  "SQL, 100 wide rows": ["data__query", { sql: "SELECT * FROM wide WHERE id <= 100", limit: 100 }],
  "SQL, group by": ["data__query", { sql: "SELECT kind, sum(amount) FROM narrow GROUP BY kind" }],
  semantic: ["data__query", BY_KIND],
  explain: ["data__explain_query", BY_KIND],
  "coaching context": ["data__coaching_context", {}],
} as const;

/** Runs in the runtime under test, and prints each case's timings. */
const libraryProgram = (runtime: string) => `
  import { createWeir } from ${JSON.stringify(builtFile("mod.js"))};
  import { loadOptions } from ${JSON.stringify(builtFile(`adapters/${runtime}/mod.js`))};
  const weir = await createWeir(await loadOptions());
  const timings = {};
  for (const [name, [tool, input]] of Object.entries(${JSON.stringify(CASES)})) {
    timings[name] = [];
    for (let call = 0; call < ${CALLS}; call++) {
      const startedAt = performance.now();
      await weir.callTool(process.env.WEIR_TOKEN, tool, input);
      timings[name].push(performance.now() - startedAt);
    }
  }
  await weir.close();
  console.log(JSON.stringify(timings));`;

using folder = diskFolder();
const results = {};
for (const tables of [5, 500]) {
  const source = join(folder.path, `${tables}.db`);
  writeSqlite(source, schema(tables));
  for (const runtime of ["node", "deno"] as const) {
    const note = (name: string, timings: number[]) => {
      results[name] = {
        ...results[name],
        [`${runtime}, ${tables} tables`]: figure(median(timings)),
      };
    };
    await using weir = await serveBuilt(folder.path, { source, runtime, config: CONFIG });
    const options = { cwd: weir.cwd, command: BUILT[runtime], env: { WEIR_TOKEN: weir.token } };
    writeFileSync(join(weir.cwd, "scope.json"), JSON.stringify(SCOPE));
    await runJson(["grant", "set", "admin@example.com", "--file", "scope.json"], options);
    note("serve, launch to first answer", [weir.readyMs]);

    for (const [name, [tool, input]] of Object.entries(CASES)) {
      const timings = [];
      for (let call = 0; call < CALLS; call++) {
        const { isError, texts, ms } = await weir.call(tool, input);
        assert.equal(isError, false, texts.join());
        timings.push(ms);
      }
      note(`HTTP: ${name}`, timings);
    }

    writeFileSync(join(weir.cwd, "library.mjs"), libraryProgram(runtime));
    const command = [...BUILT[runtime].slice(0, -1), "library.mjs"];
    const { code, stdout, stderr } = await runCli([], { ...options, command });
    assert.equal(code, 0, stderr);
    for (const [name, timings] of Object.entries(JSON.parse(stdout)))
      note(`library: ${name}`, timings);

    const timings = [];
    for (let run = 0; run < 5; run++) {
      const startedAt = performance.now();
      await runJson(["query", CASES["SQL, 1 narrow row"][1].sql], options);
      timings.push(performance.now() - startedAt);
    }
    note("weir query, the whole process", timings);
  }
}
console.log("Median ms:");
console.table(results);
