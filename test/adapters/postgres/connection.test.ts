import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { connect } from "../../../adapters/postgres/connection.ts";
import { SetupError } from "../../../src/errors.ts";
import { scratchFolder } from "../../support/deployment.ts";
import { freePort, serverTest, startCluster } from "../../support/postgres.ts";
import { openSource } from "../../support/source-reading.ts";

/** Two private authorities. The first signs for the server `localhost` and the role `holder`. */
function makeCertificates(folder) {
  const make = (name, subject, ...args) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"];
    const files = ["-keyout", `${name}.key`, "-out", `${name}.crt`];
    const request = ["req", "-x509", "-subj", `/CN=${subject}`, ...key, ...files, ...args];
    execFileSync("openssl", request, { cwd: folder, stdio: "pipe" });
  };
  const signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"];
  make("ca", "Test authority");
  make("other", "Other authority");
  make("server", "localhost", ...signed, "-addext", "subjectAltName=DNS:localhost");
  make("client", "holder", ...signed);
}

async function isEncrypted(url) {
  const client = await connect(url);
  const { rows } = await client.query("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()");
  await client.end();
  return rows[0].ssl;
}

async function failsWith(url, advice) {
  const error = await connect(url).then(
    (client) => client.end().then(() => assert.fail("it connected")),
    (caught) => caught,
  );
  assert.ok(error instanceof SetupError, error);
  assert.match(error.message, advice);
  return error;
}

serverTest("sslmode means what it means to libpq", ["initdb", "openssl"], async (t) => {
  await using folder = scratchFolder();
  makeCertificates(folder.path);
  const file = (name) => join(folder.path, name);
  const rules = [
    "local all all trust",
    "hostssl all holder 127.0.0.1/32 cert",
    "hostssl all only_tls 127.0.0.1/32 trust",
    "hostnossl all only_plain 127.0.0.1/32 trust",
    "host all guarded 127.0.0.1/32 scram-sha-256",
    "host all postgres 127.0.0.1/32 trust",
  ];
  const served = ["ca.crt", "server.crt", "server.key"];
  await using cluster = await startCluster({
    files: {
      ...Object.fromEntries(served.map((name) => [name, readFileSync(file(name))])),
      "pg_hba.conf": rules.join("\n"),
    },
    settings: {
      ssl: "on",
      ssl_ca_file: "../ca.crt",
      ssl_cert_file: "../server.crt",
      ssl_key_file: "../server.key",
    },
  });
  const owner = await connect(cluster.url);
  await owner.query(`
    CREATE ROLE holder LOGIN; CREATE ROLE only_tls LOGIN; CREATE ROLE only_plain LOGIN;
    CREATE ROLE guarded LOGIN PASSWORD 'k@7#z';
    CREATE TABLE numbers AS SELECT n, md5(n::text) FROM generate_series(1, 50000) n`);
  await owner.end();
  const url = (query, user = "postgres", host = "127.0.0.1") =>
    `postgres://${user}@${host}:${cluster.port}/postgres?${query}`;
  const root = `sslrootcert=${file("ca.crt")}`;

  await t.test("prefer is the default, and require encrypts without checking", async () => {
    assert.equal(await isEncrypted(url("")), true);
    assert.equal(await isEncrypted(url("sslmode=require")), true);
    assert.equal(await isEncrypted(url("sslmode=disable")), false);
    assert.equal(await isEncrypted(url("sslmode=allow")), false);
  });

  await t.test("prefer and allow fall back, and the others do not", async () => {
    assert.equal(await isEncrypted(url("sslmode=prefer", "only_plain")), false);
    assert.equal(await isEncrypted(url("sslmode=allow", "only_tls")), true);
    await failsWith(url("sslmode=require", "only_plain"), /pg_hba\.conf/);
    await failsWith(url("sslmode=disable", "only_tls"), /pg_hba\.conf/);
  });

  await t.test("verify-ca checks the chain, and so does require with a root", async () => {
    assert.equal(await isEncrypted(url(`sslmode=verify-ca&${root}`)), true);
    for (const mode of ["verify-ca", "require"]) {
      await failsWith(url(`sslmode=${mode}&sslrootcert=${file("other.crt")}`), /not trusted/);
    }
    await failsWith(url("sslmode=verify-ca"), /Give sslrootcert/);
    await failsWith(url(`sslrootcert=${file("absent")}`), /sslrootcert cannot be read/);
  });

  await t.test("verify-full also checks the name", async () => {
    assert.equal(
      await isEncrypted(url(`sslmode=verify-full&${root}`, "postgres", "localhost")),
      true,
    );
    await failsWith(url(`sslmode=verify-full&${root}`), /another host name/);
    await failsWith(url("sslmode=verify-full", "postgres", "localhost"), /not trusted/);
  });

  await t.test("a client certificate signs in", async () => {
    const identity = `sslcert=${file("client.crt")}&sslkey=${file("client.key")}`;
    assert.equal(await isEncrypted(url(`sslmode=verify-ca&${root}&${identity}`, "holder")), true);
    await failsWith(url("sslmode=require", "holder"), /client certificate/);
  });

  await t.test("the password k@7#z connects, raw or encoded", async () => {
    assert.equal(await isEncrypted(url("", "guarded:k@7#z")), true);
    assert.equal(await isEncrypted(url("", "guarded:k%407%23z")), true);
  });

  await t.test("a wrong or missing password is named, and no part of it shown", async () => {
    const error = await failsWith(
      url("", "guarded:qqq@777#zzz"),
      /refused the user name or password/,
    );
    assert.doesNotMatch(inspect(error, { showHidden: true }), /qqq|777#|zzz/);
    await failsWith(url("", "guarded"), /asks for a password/);
  });

  await t.test("channel_binding=require takes nothing less", async () => {
    const binding = "channel_binding=require";
    assert.equal(await isEncrypted(url(binding, "guarded:k@7#z")), true);
    await failsWith(url(`${binding}&sslmode=disable`, "guarded:k@7#z"), /channel binding/);
    await failsWith(url(binding), /channel binding/);
  });

  await t.test("a Unix socket needs no TLS", async () => {
    assert.equal(await isEncrypted(url(`host=${cluster.socketFolder}&sslmode=require`)), false);
  });

  await t.test("a snapshot is copied over TLS", async () => {
    await using source = await openSource(url(`sslmode=verify-ca&${root}`));
    assert.equal((await source.copy("numbers")).usage.rows, 50_000);
  });

  await t.test("a missing database and an unknown mode are named", async () => {
    await failsWith(url("dbname=absent"), /no such database/);
    await failsWith(url("sslmode=yes"), /sslmode must be one of/);
  });
});

/** A server on this machine that answers each connection's first bytes with `answer`, if any. */
async function fakeServer(answer) {
  const port = await freePort();
  const server = createServer((socket) => {
    socket.on("error", () => {}).on("data", () => answer && socket.end(answer));
  });
  await new Promise((resolve) => server.listen(port, "127.0.0.1", resolve));
  return {
    url: `postgres://u@127.0.0.1:${port}/x`,
    [Symbol.asyncDispose]: async () => server.close(),
  };
}

test("a server that never answers is given up on", async () => {
  await using server = await fakeServer(undefined);
  await failsWith(`${server.url}?connect_timeout=0.2`, /did not answer in time/);
});

test("require does not go on without TLS", async () => {
  await using server = await fakeServer("N");
  await failsWith(`${server.url}?sslmode=require`, /does not offer TLS/);
});

test("a closed port is named as such", async () => {
  await failsWith(`postgres://u@127.0.0.1:${await freePort()}/x`, /No PostgreSQL server answers/);
});
