import { join } from "node:path";
import { test } from "node:test";
import { openState } from "../../adapters/deployment/open-state.ts";
import { createAccess } from "../../src/access/access.ts";
import { NS_PER_SECOND, systemClock } from "../../src/clock.ts";
import { OPERATOR } from "./accounts.ts";
import { scratchFolder } from "./deployment.ts";
import { postgresTest } from "./postgres.ts";

export const UNAVAILABLE = { name: "WeirError", reason: "state_unavailable" };
export const DAY = 86_400;

/**
 * A state store's address. Each `open()` is another instance's handle on it, and all of them are
 * closed at the end of an `await using` block.
 */
export function storeAt(address, remove = () => {}) {
  const opened = [];
  return {
    address,
    /** The address as `deploy` takes it, and as `state` in a config. */
    setting: address.path ?? address.url,
    async open() {
      const state = await openState(address, { create: true });
      opened.push(state);
      return state;
    },
    async [Symbol.asyncDispose]() {
      for (const state of opened) await state.close();
      await remove();
    },
  };
}

/** A {@link storeAt} a SQLite file that does not exist yet. */
export function sqliteStore(name = "state.db") {
  const folder = scratchFolder();
  return storeAt({ kind: "sqlite", path: join(folder.path, name) }, folder[Symbol.asyncDispose]);
}

/** Runs `body(store, t)` against a new store of each kind. */
export function stateTest(name, body) {
  test(`${name}, on SQLite`, async (t) => {
    await using store = sqliteStore();
    await body(store, t);
  });
  postgresTest(`${name}, on PostgreSQL`, async ({ url }, t) => {
    await using store = storeAt({ kind: "postgres", url });
    await body(store, t);
  });
}

/** A clock whose wall time moves only when told to. */
export function stoppedClock() {
  let now = 1_800_000_000n * NS_PER_SECOND;
  return {
    now: () => now,
    elapsed: systemClock.elapsed,
    advance(seconds) {
      now += BigInt(seconds) * NS_PER_SECOND;
    },
  };
}

/** Stands in for scrypt where a test makes hundreds of guesses, and counts them. */
export function instantHasher() {
  const hashOf = (password) => `reversed:${[...password].reverse().join("")}`;
  const hasher = {
    checks: 0,
    hash: async (password) => hashOf(password),
    async verify(password, hash) {
      hasher.checks++;
      return hash === hashOf(password);
    },
  };
  return hasher;
}

let members = 0;

/** Access control over a store, with `parts` replacing the defaults. */
export async function accessOn(store, parts = {}) {
  const all = {
    tenant: "default",
    clock: stoppedClock(),
    passwords: instantHasher(),
    signingKey: "a signing key for tests, of no value",
    ...parts,
    state: parts.state ?? (await store.open()),
  };
  const access = createAccess(all);
  return {
    ...access,
    ...all,
    parts: all,
    /** A new account with a token and, unless it is a service, a login. */
    async member(role = "admin", scope = undefined) {
      const name = `dev-${++members}${role === "service" ? "" : "@example.com"}`;
      const { id, password } = await access.accounts.add(OPERATOR, { name, role });
      if (scope) await access.grants.set(OPERATOR, id, scope);
      const { id: tokenId, token } = await access.tokens.create(OPERATOR, id);
      const login = password && (await access.logins.open({ email: name, password }));
      return { id, name, password, tokenId, token, jwt: login?.token };
    },
    /** The audit rows about one subject, oldest first. */
    audited: (subjectKind, subjectId) =>
      all.state.read({
        sql: "SELECT * FROM weir.config_audit_events WHERE subject_kind = ? AND subject_id = ? ORDER BY id",
        args: [subjectKind, subjectId],
      }),
  };
}

/** Every value in every table of a store, as one text to search. */
export async function everythingIn(state) {
  const tables = await state.read({
    sql:
      state.dialect === "sqlite"
        ? "SELECT name FROM sqlite_schema WHERE type = 'table'"
        : "SELECT tablename AS name FROM pg_tables WHERE schemaname = 'weir'",
  });
  const rows = [];
  for (const { name } of tables)
    rows.push(...(await state.read({ sql: `SELECT * FROM weir.${name}` })));
  return rows.flatMap(Object.values).join("\n");
}
