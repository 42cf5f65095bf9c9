import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { initDeployment } from "../../../adapters/deployment/init-deployment.ts";
import { loadDeployment } from "../../../adapters/deployment/load-deployment.ts";
import { loadOptions } from "../../../adapters/deployment/load-options.ts";
import { editConfig, scratchFolder, startInstance, writeSqlite } from "../../support/deployment.ts";
import { postgresTest } from "../../support/postgres.ts";

const SCHEMA = `
  CREATE TABLE users (id INTEGER PRIMARY KEY, api_key TEXT);
  CREATE TABLE audit_events (id INTEGER);
  INSERT INTO audit_events VALUES (7);`;

function project() {
  const folder = scratchFolder();
  const at = (...path) => join(folder.path, ...path);
  writeSqlite(at("shop.db"), SCHEMA);
  const defaults = { folder: folder.path, source: "shop.db", admin: "admin@example.com", env: {} };
  return { ...folder, at, init: (options = {}) => initDeployment({ ...defaults, ...options }) };
}

test("init makes a deployment that works", async (t) => {
  await using folder = project();
  const { at } = folder;
  const made = await folder.init();
  const text = readFileSync(made.configFile, "utf8");

  await t.test("it says what it published, left out and renamed", async () => {
    assert.deepEqual(made.published, ["source_audit_events", "users"]);
    assert.deepEqual(made.excluded, [
      { table: "users", column: "api_key", reason: "Its name suggests a credential." },
    ]);
    assert.equal(made.renamed[0].name, "source_audit_events");
    await using weir = await startInstance(made.configFile, made.token);
    assert.deepEqual(await weir.rows("SELECT id FROM source_audit_events"), [[7n]]);
    const audited = "SELECT count(*) FROM config_audit_events WHERE subject_kind = 'grant'";
    assert.deepEqual(await weir.rows(audited), [[1n]]);
  });

  await t.test("secrets are private, and weir.yaml holds none", () => {
    assert.equal(statSync(at(".weir")).mode & 0o777, 0o700);
    assert.equal(statSync(at(".weir", "signing-key")).mode & 0o777, 0o600);
    assert.equal(readFileSync(at(".weir", ".gitignore"), "utf8"), "*\n");
    const key = readFileSync(at(".weir", "signing-key"), "utf8").trim();
    for (const secret of [key, made.token, made.password]) assert.ok(!text.includes(secret));
  });

  await t.test("the file refers to a JSON Schema that lies beside it", () => {
    const schema = JSON.parse(readFileSync(at(/\$schema=(.*)/.exec(text)[1]), "utf8"));
    assert.equal(schema.additionalProperties, false);
    assert.deepEqual(schema.properties.tables.additionalProperties.required, ["columns"]);
  });

  await t.test("a second init changes nothing", async () => {
    await assert.rejects(folder.init({ publishAll: true }), /never overwrites/);
    assert.equal(readFileSync(made.configFile, "utf8"), text);
  });

  await t.test("another folder can share the state store, with a new administrator", async () => {
    await using other = project();
    const state = at(".weir", "state.db");
    await assert.rejects(other.init({ state }), /already has an account admin@example\.com/);
    assert.deepEqual(readdirSync(other.path), ["shop.db"]);
    const second = await other.init({ state, admin: "second@example.com" });
    assert.match(second.notes.join(), /in use already/);
  });

  await t.test("a state store can never be a source", async () => {
    await using other = project();
    const source = at(".weir", "state.db");
    await assert.rejects(other.init({ source, publishAll: true }), /is a Weir state store/);
    const { configFile } = await other.init();
    editConfig(configFile, { source });
    await assert.rejects(loadOptions({ config: configFile, env: {} }), /is a Weir state store/);
  });
});

test("a failed init leaves nothing behind, and the source as it was", async () => {
  await using folder = project();
  symlinkSync(folder.at("shop.db"), folder.at("link.db"));
  writeFileSync(folder.at("notes.txt"), "Not a database. ".repeat(50));
  const source = readFileSync(folder.at("shop.db"));
  for (const [options, cause] of [
    [{ source: "missing.db" }, /does not exist/],
    [{ admin: "not an address" }, /email/],
    [{ admin: "", state: "deep/er/state.db" }, /email/],
    [{ state: "link.db" }, /separate files/],
    [{ state: "notes.txt" }, /state store/],
  ]) {
    await assert.rejects(folder.init(options), cause);
    assert.deepEqual(readdirSync(folder.path).sort(), ["link.db", "notes.txt", "shop.db"]);
  }
  assert.deepEqual(readFileSync(folder.at("shop.db")), source);
});

test("init uses the state store and signing key that the environment gives", async () => {
  await using folder = project();
  const env = { WEIR_STATE: "elsewhere.db", WEIR_SIGNING_KEY: "k".repeat(43) };
  await folder.init({ env });
  assert.deepEqual(readdirSync(folder.at(".weir")), [".gitignore"]);
  assert.ok(statSync(folder.at("elsewhere.db")).size > 0);
});

postgresTest("a URL with a password goes to the private folder", async (database) => {
  await using folder = project();
  await database.query('CREATE SCHEMA sales; CREATE TABLE sales."LineItem" AS SELECT 4 AS n');
  const url = new URL(database.url);
  url.password ||= "k%407%23z";
  const made = await folder.init({ source: url.href, state: url.href });
  assert.ok(!readFileSync(made.configFile, "utf8").includes(url.host));
  assert.equal(statSync(folder.at(".weir", "source")).mode & 0o777, 0o600);
  const { source, state } = await loadDeployment({ config: made.configFile, env: {} });
  assert.deepEqual([source.url, state.url], [url.href, url.href]);
  await using weir = await startInstance(made.configFile, made.token);
  assert.deepEqual(await weir.rows("SELECT n FROM LineItem"), [[4n]]);
});
