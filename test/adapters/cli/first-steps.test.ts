import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runCli, runJson, serveCli, spawnCli } from "../../support/cli.ts";
import { scratchFolder, writeSqlite } from "../../support/deployment.ts";
import { send } from "../../support/http.ts";
import { connect } from "../../support/mcp.ts";

test("a newcomer with a SQLite file", async (t) => {
  await using folder = scratchFolder();
  const cwd = folder.path;
  const source = join(cwd, "shop.db");
  writeSqlite(
    source,
    "CREATE TABLE users (name, password_hash); INSERT INTO users VALUES ('a', 'b')",
  );
  let admin;

  await t.test("is told to run init first", async () => {
    const { code, stderr } = await runCli(["serve"], { cwd });
    assert.equal(code, 1);
    assert.match(stderr, /^weir: .*weir\.yaml does not exist.*weir init/);
  });

  await t.test("gets credentials from init, and is told what was left out", async () => {
    const args = ["init", "--source", "shop.db", "--admin", "admin@example.com", "--json"];
    const { stdout, stderr } = await runCli(args, { cwd });
    admin = JSON.parse(stdout);
    assert.deepEqual(Object.keys(admin), ["email", "password", "token"]);
    assert.match(stderr, /users\.password_hash {2}\S/);
  });

  await t.test("serves it, with JSON logs that hold no SQL, until interrupted", async () => {
    await using server = await serveCli(["serve", "--no-ui"], { cwd });
    assert.match(server.url, /^http:\/\/127\.0\.0\.1:\d+$/);
    await using client = await connect(`${server.url}/mcp/admin`, admin.token);
    assert.equal((await client.query("SELECT name, 'marker' FROM users")).rows.length, 1);
    const remote = { fetch: (request) => fetch(request) };
    const login = await send(remote, "POST", "/api/v1/auth/login", { base: server.url, body: {} });
    assert.equal(login.status, 404);

    const second = await runCli(["serve", "--port", new URL(server.url).port], { cwd });
    assert.equal(second.code, 1);
    assert.match(second.stderr, /Port \d+ is in use/);

    const { code, stderr } = await server.stop("SIGTERM");
    const events = stderr.trim().split("\n").map(JSON.parse);
    assert.equal(code, 0);
    assert.deepEqual(
      events.map(({ event }) => event),
      ["listening", "call", "stopped"],
    );
    assert.doesNotMatch(stderr, /marker|weir_/);
  });

  await t.test("is still served when nothing reads the logs", async () => {
    await using server = await serveCli(["serve"], { cwd });
    await using client = await connect(`${server.url}/mcp/admin`, admin.token);
    server.child.stderr.pause();
    for (let call = 0; call < 1500; call++) await client.call("data__catalog");
    assert.equal((await client.query("SELECT 1")).complete, true);
    server.child.stderr.resume();
  });

  await t.test("learns of drift, and records it", async () => {
    writeSqlite(source, "ALTER TABLE users ADD COLUMN city");
    const { code, stdout } = await runCli(["catalog", "check"], { cwd });
    assert.equal(code, 1);
    assert.match(stdout, /users +city/);
    const { added, drift } = await runJson(["catalog", "update"], { cwd });
    assert.deepEqual([added.map(({ column }) => column), drift], [["city"], []]);
  });
});

test("the demo prints a configuration that works, and leaves nothing behind", async () => {
  await using folder = scratchFolder();
  const elsewhere = join(folder.path, "real.db");
  const env = { TMPDIR: folder.path, WEIR_STATE: elsewhere, WEIR_SOURCE: elsewhere };
  await using demo = spawnCli(["demo", "--port", "0"], { env });
  const [configuration] = await demo.waitFor(/^\{$.*^\}$/ms);
  const { url, headers } = JSON.parse(configuration).mcpServers.weir;
  await using client = await connect(url, undefined, { requestInit: { headers } });
  assert.ok((await client.toolNames()).includes("data__query"));
  assert.notEqual((await client.query("SELECT count(*) FROM developers")).source_rows, 0);

  const demoFolders = () => readdirSync(folder.path).filter((name) => name.startsWith("weir-demo"));
  assert.equal(demoFolders().length, 1);
  assert.equal((await demo.stop()).code, 0);
  assert.deepEqual([demoFolders(), existsSync(elsewhere)], [[], false]);
});
