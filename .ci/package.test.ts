// Installs Weir as a user would, outside the checkout. `.ci/run` provides the tools it names.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { runCli, runJson, serveCli, spawnCli } from "../test/support/cli.ts";
import { scratchFolder, writeSqlite } from "../test/support/deployment.ts";
import { connect } from "../test/support/mcp.ts";
import { startCluster } from "../test/support/postgres.ts";

const { NODE_24, OLDEST_DENO, INSPECTOR } = process.env;
const CHECKOUT = resolve(import.meta.dirname, "..");
const SQL = "SELECT sum(total) AS total FROM orders";
const ROWS = [[{ type: "integer", value: "42" }]];

const LIBRARY_USER = `
import { createWeir, fromTypedValue, type SqlResult } from "weir";
import { loadOptions } from "weir/node";

declare const process: { env: { WEIR_TOKEN: string } };

const weir = await createWeir(await loadOptions());
const result: SqlResult = await weir.callTool(process.env.WEIR_TOKEN, "data__query", {
  sql: "${SQL}",
});
// @ts-expect-error: were the types missing, this would compile.
result.no_such_field;
console.log(result.rows.flat().map(fromTypedValue).join());
await weir.close();
`;

async function run(command, options) {
  const { code, stdout, stderr } = await runCli([], { command, ...options });
  assert.equal(code, 0, `${command.join(" ")}\n${stdout}${stderr}`);
  return stdout.trim();
}

async function checkInstallation(t, specifier) {
  await using folder = scratchFolder();
  const cwd = folder.path;
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  await run(["npm", "install", "--no-audit", "--no-fund", specifier], { cwd });

  const bin = join(cwd, "node_modules/.bin/weir");
  const main = join(cwd, "node_modules/weir/dist/adapters/cli/main.js");
  writeSqlite(join(cwd, "shop.db"), "CREATE TABLE orders (total); INSERT INTO orders VALUES (42)");
  const init = ["init", "--source", "shop.db", "--admin", "admin@example.com"];
  const { token } = await runJson(init, { cwd, command: [bin] });
  const env = { WEIR_TOKEN: token };

  for (const [runtime, command] of [
    ["Node 20", [bin]],
    ["Node 24", [NODE_24, main]],
    ["Deno", ["deno", "run", "--allow-all", main]],
    ["the oldest Deno supported", [OLDEST_DENO, "run", "--allow-all", main]],
  ]) {
    await t.test(`it serves and queries on ${runtime}`, async () => {
      await using server = await serveCli(["serve"], { cwd, command });
      await using client = await connect(`${server.url}/mcp/admin`, token);
      assert.deepEqual((await client.query(SQL)).rows, ROWS);
      assert.match(await (await fetch(server.url)).text(), /<title>Weir/);
      assert.match(await (await fetch(`${server.url}/portal/main.js`)).text(), /SQL console/);
      assert.deepEqual((await runJson(["query", SQL], { cwd, env, command })).rows, ROWS);
    });
  }

  await t.test("the Deno Deploy entry serves the portal without development packages", async () => {
    const { deploy } = JSON.parse(readFileSync(join(CHECKOUT, "deno.json"), "utf8"));
    const entry = join(cwd, "node_modules/weir", deploy.runtime.entrypoint);
    await using cluster = await startCluster();
    await using instance = spawnCli([], {
      command: ["deno", "run", "--allow-all", entry],
      cwd,
      env: { DATABASE_URL: cluster.url, HOST: "127.0.0.1", PORT: "0" },
    });
    const [, url] = await instance.waitFor(/"listening","url":"(.*?)"/, "stderr");
    assert.match(await (await fetch(`${url}/portal/main.js`)).text(), /SQL console/);
  });

  await t.test("a typed program imports the library", async () => {
    writeFileSync(join(cwd, "user.ts"), LIBRARY_USER);
    const tsc = join(CHECKOUT, "node_modules/.bin/tsc");
    await run([tsc, "--strict", "--skipLibCheck", "--module", "nodenext", "user.ts"], { cwd });
    assert.equal(await run([process.execPath, "user.js"], { cwd, env }), "42");
    writeFileSync(join(cwd, "deno-user.ts"), LIBRARY_USER.replace("weir/node", "weir/deno"));
    assert.equal(await run(["deno", "run", "--allow-all", "deno-user.ts"], { cwd, env }), "42");
  });

  await t.test("the MCP Inspector passes it over HTTP and stdio", async () => {
    await using server = await serveCli(["serve"], { cwd, command: [bin] });
    const authorization = `Authorization: Bearer ${token}`;
    for (const target of [
      [`${server.url}/mcp/admin`, "--transport", "http", "--header", authorization],
      [bin, "stdio", "-e", `WEIR_TOKEN=${token}`],
    ]) {
      const inspect = async (...args) => {
        const command = [NODE_24, INSPECTOR, "--cli", ...target, "--method", ...args];
        return JSON.parse(await run(command, { cwd, env: { HOME: cwd } }));
      };
      const { tools } = await inspect("tools/list", "--strict");
      assert.ok(tools.some(({ name }) => name === "data__query"));
      const call = ["--tool-name", "data__query", "--tool-arg", `sql=${SQL}`];
      const { content } = await inspect("tools/call", ...call);
      assert.deepEqual(JSON.parse(content[0].text).rows, ROWS);
    }
  });
}

test("the tarball installs and runs", async (t) => {
  await using folder = scratchFolder();
  const pack = ["npm", "pack", "--silent", "--pack-destination", folder.path];
  const name = (await run(pack, { cwd: CHECKOUT })).split("\n").at(-1);
  await checkInstallation(t, join(folder.path, name));
});

test("the git URL installs and runs", async (t) => {
  const commit = await run(["git", "rev-parse", "HEAD"], { cwd: CHECKOUT });
  await checkInstallation(t, `git+${pathToFileURL(CHECKOUT)}#${commit}`);
});
