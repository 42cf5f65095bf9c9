import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { test } from "node:test";
import { readSchema } from "../../adapters/deployment/read-schema.ts";
import { openSnapshotConnection } from "../../adapters/engine/open-runner.ts";
import { sqliteSourceReader } from "../../adapters/libsql/source-reader.ts";
import { postgresSourceReader } from "../../adapters/postgres/source-reader.ts";
import { EVERY_ROW } from "../../src/planner/plan.ts";
import { qualified } from "../../src/snapshot/snapshot.ts";
import { SnapshotStore } from "../../src/snapshot/snapshot-store.ts";
import { quoteName } from "../../src/values/text.ts";
import { scratchFolder, writeSqlite } from "./deployment.ts";
import { postgresTest } from "./postgres.ts";

const AMPLE_BUDGET = { rows: 10_000_000, bytes: 2 ** 30, cellBytes: 65_536 };

/** Runs a test on each kind of source. `body` gets `{ address, write(sql) }` of an empty one. */
export function sourceTest(name, body) {
  test(`SQLite: ${name}`, async (t) => {
    await using folder = scratchFolder();
    const path = join(folder.path, "source.db");
    writeSqlite(path, "PRAGMA journal_mode = WAL");
    await body({ address: { kind: "sqlite", path }, write: (sql) => writeSqlite(path, sql) }, t);
  });
  postgresTest(`PostgreSQL: ${name}`, ({ url, query }, t) =>
    body({ address: { kind: "postgres", url }, write: query }, t),
  );
}

function readOptions(options = {}) {
  return { signal: new AbortController().signal, timeoutMs: 30_000, ...options };
}

/**
 * A source reader over every table of an address (or PostgreSQL URL), all published as they are,
 * with a connection to copy them to. Use it, and what `begin` returns, with `await using`.
 */
export async function openSource(source) {
  const address = typeof source === "string" ? { kind: "postgres", url: source } : source;
  const { connection } = new SnapshotStore(openSnapshotConnection(randomUUID()), 0);
  const reader =
    address.kind === "sqlite"
      ? sqliteSourceReader(address.path, connection)
      : postgresSourceReader(address.url);
  const tables = new Map((await readSchema(address)).map((table) => [table.name, publish(table)]));
  let copies = 0;

  async function begin(names, options = {}) {
    const wanted = [names].flat().map((name) => tables.get(name));
    const read = await reader.begin(wanted, readOptions(options));
    const describe = (name) => read.describe(tables.get(name));

    /** Resolves to the copy's usage, its `target`, and `rows()` to read what arrived. */
    async function copy(name, { columns, filter = EVERY_ROW, budget, pause } = {}) {
      const table = tables.get(name);
      const live = [...describe(name).columns];
      const target = qualified(`copy_${++copies}`);
      const declared = live.map(
        ([column, { affinity, collation }]) =>
          `${quoteName(column)} ${affinity} COLLATE ${collation}`,
      );
      connection.exec(`CREATE TABLE ${target} (${declared.join()})`);
      const copied = columns ?? live.map(([column]) => column);
      const usage = await read.copy({
        table,
        columns: copied,
        filter: read.pushable(table, filter),
        target,
        connection,
        budget: { ...AMPLE_BUDGET, ...budget },
        pause,
      });
      const select = `SELECT ${copied.map(quoteName).join() || "1"} FROM ${target} ORDER BY 1`;
      return { usage, target, rows: () => connection.prepare(select).rows().map(plainBlobs) };
    }

    return {
      ...read,
      describe,
      copy,
      pushable: (name, filter) => read.pushable(tables.get(name), filter),
      fingerprint: (name) => read.fingerprint(tables.get(name)),
      [Symbol.asyncDispose]: () => read.end(),
    };
  }

  const inRead = (step) => async (name, argument) => {
    await using read = await begin(name);
    return await read[step](name, argument);
  };
  return {
    reader,
    connection,
    tables,
    begin,
    stamp: () => reader.stamp(readOptions()),
    /** Each of these is a read of its own. */
    copy: inRead("copy"),
    describe: inRead("describe"),
    fingerprint: inRead("fingerprint"),
    rows: async (name, request = {}) => (await inRead("copy")(name, request)).rows(),
    [Symbol.asyncDispose]: () => reader.close(),
  };
}

function publish({ name, schema, columns }) {
  return {
    name,
    store: "source",
    sourceName: name,
    sourceSchema: schema,
    columns: columns.map(({ name, type }) => ({ name, sourceName: name, type })),
  };
}

function plainBlobs(row) {
  return row.map((cell) => (typeof cell === "object" && cell ? new Uint8Array(cell) : cell));
}

export const compare = (column, op, operand) => ({ kind: "compare", column, op, operand });
