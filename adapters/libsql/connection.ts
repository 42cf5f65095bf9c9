import Database from "libsql";
import { LRUCache } from "lru-cache";
import {
  type Bindings,
  type Connection,
  type FaultKind,
  type Prepared,
  SqlFault,
} from "../../src/snapshot/connection.ts";
import type { SqlValue } from "../../src/values/typed-value.ts";

/** By SQLite's primary result code. Any other code is a fault of the SQL itself. */
const FAULT_KINDS: Readonly<Record<number, FaultKind>> = {
  5: "busy",
  6: "busy",
  7: "memory",
  8: "io",
  10: "io",
  11: "io",
  13: "full",
  14: "io",
  15: "io",
  18: "too_big",
  19: "constraint",
  26: "io",
};

const CACHED_STATEMENTS = 128;
const CACHED_SQL_LENGTH = 256 * 1024;

/** A compiled statement takes some tens of times its text, so this keeps garbage to a few per cent. */
const HEAP_PER_SQL_CHARACTER = 1024;
let garbage = 0;

/**
 * The driver frees a statement only when it is garbage-collected, and V8 cannot see what it holds
 * of SQLite's capped heap. Call this between queries, in a process started with `--expose-gc`.
 */
export function freeStatements(heapLimit: number): void {
  if (garbage * HEAP_PER_SQL_CHARACTER < heapLimit) return;
  garbage = 0;
  globalThis.gc?.();
}

/** Opens a libSQL connection on the driver that, unlike `@libsql/client`, can reuse statements. */
export function openConnection(uri: string): Connection {
  const database = guarded(() => new Database(uri));
  database.defaultSafeIntegers(true);
  const statements = new LRUCache<string, Prepared>({
    max: CACHED_STATEMENTS,
    maxSize: CACHED_SQL_LENGTH,
    sizeCalculation: (_, sql) => sql.length,
  });
  return {
    exec: (sql) => void guarded(() => database.exec(sql)),
    prepare(sql) {
      let prepared = statements.get(sql);
      if (!prepared) {
        garbage += sql.length;
        prepared = preparedOf(guarded(() => database.prepare(sql)));
        statements.set(sql, prepared);
      }
      return prepared;
    },
  };
}

function preparedOf(statement: Database.Statement<Bindings[]>): Prepared {
  let raw = false;
  return {
    run: (bindings = []) => guarded(() => statement.run(bindings).changes),
    rows: (bindings = []) =>
      guarded(() => {
        if (!raw) statement.raw(true);
        raw = true;
        return statement.all(bindings) as SqlValue[][];
      }),
    columnNames: () => statement.columns().map(({ name }) => name),
  };
}

function guarded<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    const { rawCode = 0, message = "" } = error as { rawCode?: number; message?: string };
    throw new SqlFault(FAULT_KINDS[rawCode & 0xff] ?? "sql", message);
  }
}
