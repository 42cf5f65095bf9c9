import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import { parseDocument } from "yaml";
import { initDeployment } from "../../adapters/deployment/init-deployment.ts";
import { loadOptions } from "../../adapters/deployment/load-options.ts";
import { toTypedValue } from "../../mod.ts";
import { startServices } from "../../src/services.ts";
import { fromTypedValue } from "../../src/values/typed-value.ts";
import { weirOf } from "../../src/weir.ts";

/** A folder that is removed at the end of an `await using` block. */
export function scratchFolder() {
  const path = mkdtempSync(join(tmpdir(), "weir-test-"));
  return {
    path,
    [Symbol.asyncDispose]: async () => rmSync(path, { recursive: true, force: true }),
  };
}

/** Runs SQL on a SQLite file directly, as the source's owner would. */
export function writeSqlite(path, sql) {
  const database = new Database(path);
  try {
    database.exec(sql);
  } finally {
    database.close();
  }
}

/** Sets each dotted path of `changes` in a config file, such as `{ "limits.result_rows": 5 }`. */
export function editConfig(file, changes) {
  const document = parseDocument(readFileSync(file, "utf8"));
  for (const [path, value] of Object.entries(changes)) {
    document.setIn(path.split("."), document.createNode(value));
  }
  writeFileSync(file, String(document));
}

/** Starts an instance in this process from a config file. `options` replace the loaded ones. */
export async function startInstance(configFile, token, options = {}) {
  const logs = [];
  const loaded = await loadOptions({ config: configFile, env: {} });
  const all = { ...loaded, log: (event) => logs.push(event), ...options };
  let state = null;
  const openState = async () => {
    state = await all.openState();
    return state;
  };
  const services = await startServices({ ...all, openState });
  const weir = weirOf(services, all);
  const query = (sql, rest = {}, call = {}) =>
    weir.callTool(token, "data__query", { sql, ...rest }, call);
  return {
    weir,
    services,
    state,
    logs,
    query,
    rows: async (sql, rest = {}) => plainRows(await query(sql, rest)),
    [Symbol.asyncDispose]: () => weir.close(),
  };
}

/**
 * A whole deployment, made by `init` and running in this process. Give `schema` (SQL for a new
 * SQLite source) or `source` (an address); optionally `state`, `publishAll`, `config` (changes for
 * {@link editConfig}) and `options`. Use it with `await using`.
 */
export async function deploy({
  schema = "CREATE TABLE t (a)",
  source = undefined,
  state = undefined,
  publishAll = false,
  config = {},
  options = {},
} = {}) {
  const folder = scratchFolder();
  try {
    const sourcePath = source ?? join(folder.path, "source.db");
    if (!source) writeSqlite(sourcePath, schema);
    const { email, password, token } = await initDeployment({
      folder: folder.path,
      source: sourcePath,
      admin: "admin@example.com",
      state,
      publishAll,
      env: {},
    });
    const configFile = join(folder.path, "weir.yaml");
    editConfig(configFile, config);
    const instance = await startInstance(configFile, token, options);
    return {
      ...instance,
      folder: folder.path,
      sourcePath,
      configFile,
      email,
      password,
      token,
      async [Symbol.asyncDispose]() {
        await instance.weir.close();
        await folder[Symbol.asyncDispose]();
      },
    };
  } catch (error) {
    await folder[Symbol.asyncDispose]();
    throw error;
  }
}

/** A result's rows as plain values: integers are `bigint`. */
export function plainRows({ rows }) {
  return rows.map((row) => row.map(fromTypedValue));
}

/** Plain values as typed parameters. */
export function typed(values) {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, toTypedValue(value)]),
  );
}

/** Asserts that a call fails with exactly `label`, and returns the error. */
export async function refused(call, label, hint = undefined) {
  const error = await call.then(
    () => assert.fail(`expected ${label}, but the call succeeded`),
    (caught) => caught,
  );
  assert.equal(error.label, label, error.hint ?? error.stack);
  if (hint) assert.match(error.hint, hint);
  return error;
}
