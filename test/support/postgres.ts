import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { promisify } from "node:util";
import { connect } from "../../adapters/postgres/connection.ts";

const DEBIAN_VERSIONS = "/usr/lib/postgresql";

/**
 * The path of one of PostgreSQL's or PgBouncer's programs, or undefined if it is not installed.
 * `WEIR_TEST_POSTGRES_BIN` names a folder to look in first, to test another version.
 */
export function findProgram(name) {
  const versions = fs.existsSync(DEBIAN_VERSIONS) ? fs.readdirSync(DEBIAN_VERSIONS) : [];
  return [
    ...(process.env.WEIR_TEST_POSTGRES_BIN?.split(delimiter) ?? []),
    ...versions.sort((a, b) => b - a).map((version) => join(DEBIAN_VERSIONS, version, "bin")),
    ...(process.env.PATH ?? "").split(delimiter),
    "/usr/sbin",
  ]
    .map((folder) => join(folder, name))
    .find((path) => fs.existsSync(path));
}

/** A port of 127.0.0.1 on which nothing listens. */
export function freePort() {
  return new Promise((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address();
      server.close(() => resolve(port));
    });
  });
}

/**
 * A temporary folder that holds `files`, and a `command` that gives the arguments for spawning a
 * program there. PostgreSQL and PgBouncer refuse to run as root, so root hands both to `nobody`.
 */
export function serverFolder(files = {}) {
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  const user = process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : {};
  const path = fs.mkdtempSync(join(tmpdir(), "weir-postgres-"));
  for (const [name, text] of Object.entries(files)) {
    fs.writeFileSync(join(path, name), text, { mode: 0o600 });
  }
  if (user.uid) {
    for (const name of ["", ...Object.keys(files)]) {
      fs.chownSync(join(path, name), user.uid, user.gid);
    }
  }
  // Deno 2.5 ignores `uid` when it spawns, so Linux's `setpriv` is preferred.
  const setpriv = user.uid && findProgram("setpriv");
  const command = (name, args, options = {}) => {
    const program = findProgram(name) ?? name;
    const asUser = [`--reuid=${user.uid}`, `--regid=${user.gid}`, "--clear-groups", program];
    return setpriv
      ? [setpriv, [...asUser, ...args], { ...options, cwd: path }]
      : [program, args, { ...options, ...user, cwd: path }];
  };
  return { path, command };
}

/**
 * Starts a throwaway cluster from the machine's binaries, with the superuser `postgres`. Options:
 * `settings` for postgresql.conf; `files`, such as a `pg_hba.conf` or what a setting names as
 * `../NAME`; `standbyOf`, the URL of a primary to follow. Call `stop()`, or use `await using`.
 */
export async function startCluster({ settings = {}, files = {}, standbyOf = undefined } = {}) {
  const folder = serverFolder(files);
  const data = join(folder.path, "data");
  const port = await freePort();
  const run = (name, ...args) =>
    promisify(execFile)(...folder.command(name, ["-D", data, ...args]));
  const control = (...args) => run("pg_ctl", "-w", "-l", join(folder.path, "log"), ...args);
  const stop = async () => {
    await control("-m", "immediate", "stop").catch(() => {});
    fs.rmSync(folder.path, { recursive: true, force: true });
  };
  const all = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: folder.path,
    fsync: "off",
    ...(files["pg_hba.conf"] && { hba_file: join(folder.path, "pg_hba.conf") }),
    ...settings,
  };
  try {
    if (standbyOf) await run("pg_basebackup", "-d", standbyOf, "-R", "-N", "-c", "fast");
    else await run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "-N");
    const lines = Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`);
    fs.appendFileSync(join(data, "postgresql.conf"), lines.join(""));
    await control("start");
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    port,
    socketFolder: folder.path,
    stop,
    restart: () => control("-m", "fast", "restart"),
    [Symbol.asyncDispose]: stop,
  };
}

/** `url` with other parts, such as `{ username, password, pathname }`. */
export function changeUrl(url, parts) {
  return Object.assign(new URL(url), parts).href;
}

/**
 * A new database on a cluster, dropped at the end of an `await using` block. `query` is `pg`'s and
 * runs as the cluster's user. `createRole()` gives `{ name, url }` of a login with no privileges.
 */
export async function createDatabase(clusterUrl, options = "") {
  const uniqueName = () => `weir_test_${randomUUID().replaceAll("-", "")}`;
  const name = uniqueName();
  const roles = [];
  const cluster = await connect(clusterUrl);
  await cluster.query(`CREATE DATABASE ${name} ${options}`);
  const url = changeUrl(clusterUrl, { pathname: `/${name}` });
  const client = await connect(url);
  return {
    name,
    url,
    query: (sql, args = undefined) => client.query(sql, args),
    async createRole() {
      const role = uniqueName();
      const password = randomUUID();
      await cluster.query(`CREATE ROLE ${role} LOGIN PASSWORD '${password}'`);
      roles.push(role);
      return { name: role, url: changeUrl(url, { username: role, password }) };
    },
    async [Symbol.asyncDispose]() {
      await client.end();
      await cluster.query(`DROP DATABASE ${name} WITH (FORCE)`);
      for (const role of roles) await cluster.query(`DROP ROLE ${role}`);
      await cluster.end();
    },
  };
}

/** A test that is skipped if something is `missing`, or fails then under `WEIR_TEST_NO_SKIP=1`. */
function testUnless(missing, name, body) {
  if (!missing) test(name, body);
  else if (process.env.WEIR_TEST_NO_SKIP === "1") test(name, () => assert.fail(missing));
  else test(name, { skip: missing }, () => {});
}

/** A test that gets a new database (see {@link createDatabase}) at `WEIR_TEST_POSTGRES`. */
export function postgresTest(name, body) {
  const clusterUrl = process.env.WEIR_TEST_POSTGRES;
  testUnless(!clusterUrl && "no PostgreSQL: WEIR_TEST_POSTGRES is not set", name, async (t) => {
    await using database = await createDatabase(clusterUrl);
    await body(database, t);
  });
}

/** A test that starts servers of its own, and so needs `programs` to be installed. */
export function serverTest(name, programs, body) {
  const absent = programs.filter((program) => !findProgram(program));
  testUnless(absent.length > 0 && `not installed: ${absent.join(", ")}`, name, body);
}
