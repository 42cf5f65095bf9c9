import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { setImmediate } from "node:timers";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { openState } from "../../../adapters/deployment/open-state.ts";
import { sqliteStore, storeAt, UNAVAILABLE } from "../../support/state.ts";

const CREATE = { sql: "CREATE TABLE weir.t (a BIGINT)" };
const INSERT = { sql: "INSERT INTO weir.t VALUES (1)" };
const COUNT = { sql: "SELECT COUNT(*) AS n FROM weir.t" };

test("the file is private, and its writer syncs a write-ahead log", async () => {
  await using store = sqliteStore("odd ?#%41 é/state.db");
  const state = await store.open();
  const pragmas = ["journal_mode", "synchronous", "busy_timeout"];
  const results = await state.write(pragmas.map((name) => ({ sql: `PRAGMA ${name}` })));
  assert.deepEqual(
    results.flatMap(({ rows }) => Object.values(rows[0])),
    ["wal", 2n, 0n],
  );
  if (process.platform === "win32") return;
  for (const suffix of ["", "-wal", "-shm"]) {
    assert.equal(fs.statSync(store.address.path + suffix).mode & 0o777, 0o600);
  }
});

test("a missing file is reported, not created", async () => {
  await using store = sqliteStore();
  await assert.rejects(openState(store.address), { name: "SetupError", message: /weir init/ });
  assert.equal(fs.existsSync(store.address.path), false);
});

test("someone else's file is refused and left as it was", async () => {
  const cases = [
    [(path) => new Database(path).exec("CREATE TABLE accounts (a)"), /another database/],
    [(path) => fs.writeFileSync(path, "id,name\n".repeat(100)), /must be a SQLite file/],
  ];
  for (const [make, message] of cases) {
    await using store = sqliteStore();
    make(store.address.path);
    const before = fs.readFileSync(store.address.path);
    await assert.rejects(store.open(), { name: "SetupError", message });
    assert.deepEqual(fs.readFileSync(store.address.path), before);
  }
});

test("a lock held by another program delays writes, and nothing else", async (t) => {
  await using store = sqliteStore();
  const state = await store.open();
  await state.write([CREATE]);
  const other = new Database(store.address.path);

  await t.test("a write goes through once the lock is gone, and so does the next", async () => {
    other.exec("BEGIN EXCLUSIVE");
    const writing = state.write([INSERT]);
    await sleep(30);
    assert.deepEqual(await state.read(COUNT), [{ n: 0n }]);
    other.exec("COMMIT");
    await writing;
    await state.write([INSERT]);
    assert.deepEqual(await state.read(COUNT), [{ n: 2n }]);
  });

  await t.test("a lock that stays makes every waiting write unavailable", async () => {
    other.exec("BEGIN EXCLUSIVE");
    const writes = Array.from({ length: 10 }, () => state.write([INSERT]));
    await Promise.all(writes.map((write) => assert.rejects(write, { fault: "locked" })));
    other.exec("COMMIT");
    await state.write([INSERT]);
    assert.deepEqual(await state.read(COUNT), [{ n: 3n }]);
  });
});

test("the wait for the writer lock is reported, even when it is cancelled", async () => {
  await using store = sqliteStore();
  const state = await store.open();
  const waits = [];
  const onLockWait = (ns) => waits.push(ns);
  await state.transaction(
    async () => {
      const controller = new AbortController();
      const waiting = state.write([CREATE], { signal: controller.signal, onLockWait });
      setTimeout(() => controller.abort(), 10);
      await assert.rejects(waiting, UNAVAILABLE);
    },
    { onLockWait },
  );
  assert.equal(waits.length, 2);
  assert.ok(waits[1] > 1_000_000n);
});

test("nothing is committed to a file that has been deleted", async () => {
  await using store = sqliteStore();
  const state = await store.open();
  fs.rmSync(store.address.path);
  await assert.rejects(state.write([CREATE]), { fault: "replaced" });
});

test("a full disk and a read-only file are told apart", async () => {
  await using store = sqliteStore();
  const state = await store.open();
  await state.write([{ sql: "PRAGMA max_page_count = 1" }]);
  const large = { sql: "CREATE TABLE weir.t AS SELECT zeroblob(1000000)" };
  await assert.rejects(state.write([large]), { ...UNAVAILABLE, fault: "full" });
  const readOnly = { sql: "PRAGMA query_only = ON" };
  await assert.rejects(state.write([readOnly, CREATE]), { fault: "read_only" });
});

test("after closing, the main file alone holds everything", async () => {
  await using store = sqliteStore();
  const state = await store.open();
  await state.write([CREATE, INSERT]);
  await state.close();
  const path = join(dirname(store.address.path), "copy.db");
  fs.copyFileSync(store.address.path, path);
  await using copy = storeAt({ kind: "sqlite", path });
  assert.deepEqual(await (await copy.open()).read(COUNT), [{ n: 1n }]);
});

test("a caller that never pauses still lets the event loop turn, which frees statements", async () => {
  await using store = sqliteStore();
  const state = await store.open();
  let turned = false;
  setImmediate(() => {
    turned = true;
  });
  for (let read = 0; read < 600; read++) await state.read({ sql: "SELECT 1" });
  assert.ok(turned);
});
