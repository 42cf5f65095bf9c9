// Each folder under fixtures/ was written by that version of Weir, and must open for ever.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { openState } from "../adapters/deployment/open-state.ts";
import manifest from "../package.json" with { type: "json" };
import { daysLater, pastDocuments, pastRows } from "./fixtures/past-deployment.ts";
import {
  plainRows,
  refused,
  scratchFolder,
  startInstance,
  writeSqlite,
} from "./support/deployment.ts";
import { postgresTest } from "./support/postgres.ts";

const FIXTURES = fileURLToPath(new URL("fixtures", import.meta.url));
const VERSIONS = readdirSync(FIXTURES).filter((name) => /^\d/.test(name));

const read = (version, name) => readFileSync(join(FIXTURES, version, name), "utf8");

/** A later version may add fields to a document, but not change or drop one. */
function assertKept(actual, expected) {
  const known = (document, index) =>
    Object.fromEntries(Object.keys(expected[index] ?? {}).map((key) => [key, document[key]]));
  assert.deepEqual(actual.map(known), expected);
}

async function assertOpensWhole(t, version, kind, options = {}) {
  const { admin, serviceToken, endedTokens, documents, tables } = JSON.parse(
    read(version, `${kind}.json`),
  );
  await using folder = scratchFolder();
  const configFile = join(folder.path, "weir.yaml");
  mkdirSync(join(folder.path, ".weir"));
  copyFileSync(join(FIXTURES, version, "weir.yaml"), configFile);
  copyFileSync(join(FIXTURES, version, "state.db"), join(folder.path, ".weir/state.db"));
  writeSqlite(join(folder.path, "source.db"), read(version, "source.sql"));
  await using site = await startInstance(configFile, admin.token, { ...daysLater(2), ...options });
  const callAs = (token, input) => site.weir.callTool(token, "data__query", input);

  await t.test("every receipt, audit row and piece of evidence reads as it did", async () => {
    for (const [table, past] of Object.entries(tables)) {
      assert.deepEqual(await pastRows(site, table, past.columns), past, table);
    }
  });

  await t.test("the password signs in, to the same grant, tokens and approvals", async () => {
    const present = await pastDocuments(site, admin);
    for (const [name, past] of Object.entries(documents)) assertKept(present[name], past);
  });

  await t.test("a scoped token keeps its rows, and what was ended stays ended", async () => {
    assert.deepEqual(plainRows(await callAs(serviceToken, { report: "takings" })), [["north", 4]]);
    for (const token of endedTokens) {
      await refused(callAs(token, { sql: "SELECT 1" }), "access_denied");
    }
  });

  await t.test("the config excludes, denies and redacts as it did", async () => {
    assert.deepEqual(await site.rows("SELECT * FROM shops WHERE id = 1"), [
      [1n, "north", "[redacted]"],
    ]);
    await refused(site.query("SELECT * FROM login_tokens"), "invalid_request");
    await refused(site.query("SELECT * FROM payroll"), "policy_denied");
  });
}

test("this version has a fixture", () => {
  assert.ok(VERSIONS.includes(manifest.version), "run test/fixtures/write.ts");
});

for (const version of VERSIONS) {
  test(`a deployment of ${version} opens, on SQLite`, (t) =>
    assertOpensWhole(t, version, "sqlite"));

  postgresTest(`a deployment of ${version} opens, on PostgreSQL`, async ({ url, query }, t) => {
    await query(read(version, "state.sql"));
    const options = { openState: () => openState({ kind: "postgres", url }) };
    await assertOpensWhole(t, version, "postgres", options);
  });
}
