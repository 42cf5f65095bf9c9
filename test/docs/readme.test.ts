import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { serveCli } from "../support/cli.ts";
import { scratchFolder, writeSqlite } from "../support/deployment.ts";
import { connect } from "../support/mcp.ts";
import { postgresTest } from "../support/postgres.ts";
import { example, SHOP, shellIn } from "./manual.ts";

async function followReadme(folder, source) {
  const shell = shellIn(folder);
  const [init, serve] = example("README.md", "sh", "weir init").split("\n");
  const { stdout } = await shell(init.replace("shop.db", source));
  const { url, headers } = JSON.parse(stdout.slice(stdout.indexOf("\n{"))).mcpServers.weir;
  const token = headers.Authorization.replace("Bearer ", "");

  await using server = await serveCli(serve.split(" ").slice(1), { cwd: folder });
  await using client = await connect(server.url + new URL(url).pathname, token);
  const { rows } = await client.query("SELECT count(*) FROM orders");
  assert.deepEqual(rows, [[{ type: "integer", value: "3" }]]);

  const query = example("README.md", "sh", "weir query").replace("…", token);
  assert.match((await shell(query)).stdout, /^ *3$/m);
}

test("the README leads from a SQLite file to an MCP client's answer", async () => {
  await using folder = scratchFolder();
  writeSqlite(join(folder.path, "shop.db"), SHOP);
  await followReadme(folder.path, "shop.db");
});

postgresTest("the README leads from PostgreSQL to an MCP client's answer", async (database) => {
  await using folder = scratchFolder();
  await database.query(SHOP);
  await followReadme(folder.path, `'${database.url}'`);
});
