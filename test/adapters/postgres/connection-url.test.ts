import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { parseConnectionUrl } from "../../../adapters/postgres/connection-url.ts";
import { SetupError } from "../../../src/errors.ts";
import { seeded } from "../../support/seeds.ts";

const parse = (url, env = {}) => parseConnectionUrl(url, env);

test("a URL is read as libpq reads it", () => {
  const cases = [
    ["postgres://", {}],
    ["postgresql://db:6432/my%20shop", { host: "db", port: "6432", dbname: "my shop" }],
    ["postgres://me@corp:k@7#z@db", { user: "me@corp", password: "k@7#z", host: "db" }],
    ["postgres://u:k%407%23z@[::1]/x", { user: "u", password: "k@7#z", host: "::1", dbname: "x" }],
    ["postgres://%2Frun%2Fpg/x", { host: "/run/pg", dbname: "x" }],
    [
      "postgres:///x?host=/run/pg&password=a+b=",
      { dbname: "x", host: "/run/pg", password: "a+b=" },
    ],
    ["postgres://db?ssl=true&pgbouncer=true", { host: "db", sslmode: "require" }],
  ];
  for (const [url, expected] of cases) assert.deepEqual(parse(url), expected, url);
});

test("the environment supplies what the URL leaves out", () => {
  const env = { PGHOST: "other", PGPASSWORD: "secret", PGSSLMODE: "require" };
  assert.deepEqual(parse("postgres://db", env), {
    host: "db",
    password: "secret",
    sslmode: "require",
  });
});

test("a misspelt parameter is refused, since it may have asked for TLS", () => {
  for (const name of ["ssl_mode", "constructor", "__proto__"]) {
    assert.throws(() => parse(`postgres://db/x?${name}=require`), /unknown parameter.*sslmode/);
  }
});

test("an unescaped password is refused or read as a password, never as a host", () => {
  const password = fc.string({ unit: fc.constantFrom(..."zq7@#/?:%&=[] \\\n"), minLength: 1 });
  fc.assert(
    fc.property(password, (raw) => {
      const encoded = parse(`postgres://u:${encodeURIComponent(raw)}@db:1/x`);
      assert.deepEqual(encoded, { user: "u", password: raw, host: "db", port: "1", dbname: "x" });
      try {
        assert.deepEqual({ ...parse(`postgres://u:${raw}@db:1/x`), password: raw }, encoded);
      } catch (error) {
        assert.ok(error instanceof SetupError, error);
        assert.match(error.message, /write @ as %40/);
        assert.doesNotMatch(error.message, /[zq7#]/);
      }
    }),
    seeded(1, 2000),
  );
});
