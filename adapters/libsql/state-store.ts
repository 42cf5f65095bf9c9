import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import {
  type Client,
  createClient,
  type InValue,
  LibsqlError,
  type Transaction,
} from "@libsql/client/sqlite3";
import { systemClock } from "../../src/clock.ts";
import { SetupError } from "../../src/errors.ts";
import { checkVersion, migrate } from "../../src/state/migrations.ts";
import { translator } from "../../src/state/state-dialect.ts";
import { StateFailure, type StateFault } from "../../src/state/state-failure.ts";
import type {
  Statement,
  StatementResult,
  StateRow,
  StateSession,
  StateStore,
  WriteOptions,
} from "../../src/state/state-store.ts";
import { claimStateFile } from "./state-file.ts";
import { WriterLock } from "./state-lock.ts";

/** Shorter than a query's deadline, so that a store held by another process reads as unavailable. */
const BUSY_PATIENCE_MS = 3000;
/** SQLite keeps no queue of waiting processes, so only frequent tries find a busy writer's gaps. */
const RETRY_PAUSE_MS = 2;
/** The client prepares a statement for each call, and frees them only between turns of the loop. */
const STATEMENTS_PER_TURN = 256;
const MAX_VIEWS = 1024;

const FAULTS: Readonly<Record<string, StateFault>> = {
  SQLITE_BUSY: "locked",
  SQLITE_FULL: "full",
  SQLITE_READONLY: "read_only",
  SQLITE_CORRUPT: "damaged",
  SQLITE_NOTADB: "damaged",
  SQLITE_IOERR: "io_error",
  SQLITE_CANTOPEN: "io_error",
};

const translate = translator("sqlite");
let statementsRun = 0;

/** Opens a state file and migrates it. Other processes may use the file at the same time. */
export async function openSqliteState(path: string, create: boolean): Promise<StateStore> {
  let state: SqliteState | undefined;
  try {
    state = new SqliteState(path, claimStateFile(path, create));
    await state.prepare();
    return state;
  } catch (error) {
    state?.abandon();
    if (error instanceof SetupError) throw error;
    throw new SetupError(
      `Cannot open the state store ${path}. It must be a SQLite file that this user can write, ` +
        "in a writable folder, and not locked by another program.",
    );
  }
}

class SqliteState implements StateStore {
  readonly dialect = "sqlite";
  readonly #lock = new WriterLock();
  readonly #isInPlace: () => boolean;
  // A pragma reaches only one connection of a client's pool, so the writer's pool has only one.
  readonly #writer: Client;
  readonly #reader: Client;
  readonly #viewers: Client;

  constructor(path: string, isInPlace: () => boolean) {
    const url = pathToFileURL(path).href;
    this.#isInPlace = isInPlace;
    this.#writer = createClient({ url, intMode: "bigint", concurrency: 1 });
    this.#reader = createClient({ url, intMode: "bigint", concurrency: 1 });
    this.#viewers = createClient({ url, intMode: "bigint", concurrency: MAX_VIEWS });
  }

  async prepare(): Promise<void> {
    // Switching to WAL rewrites the header, so someone else's database is refused before that.
    await checkVersion(this);
    await whenFree(() =>
      this.#writer.executeMultiple(`
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = FULL;
        PRAGMA journal_size_limit = 16777216;`),
    );
    await migrate(this);
  }

  async read(statement: Statement, { signal }: WriteOptions = {}): Promise<readonly StateRow[]> {
    const attempt = async () => {
      try {
        return (await execute(this.#reader, statement)).rows;
      } catch (error) {
        // The driver leaves a busy statement running, which would pin later reads to old rows.
        if (isBusy(error) && !this.#writer.closed) this.#reader.reconnect();
        throw error;
      }
    };
    return whenFree(attempt, signal).catch(unavailable);
  }

  write(statements: readonly Statement[], options?: WriteOptions): Promise<StatementResult[]> {
    return this.transaction(async (session) => {
      const results = [];
      for (const statement of statements) results.push(await session.run(statement));
      return results;
    }, options);
  }

  async transaction<T>(
    work: (session: StateSession) => Promise<T>,
    { signal, onLockWait }: WriteOptions = {},
  ): Promise<T> {
    const since = performance.now();
    const waitFrom = systemClock.elapsed();
    await this.#lock
      .acquire(signal)
      .finally(() => onLockWait?.(systemClock.elapsed() - waitFrom))
      .catch(() => unavailable(new StateFailure("abandoned")));
    let transaction: Transaction | undefined;
    try {
      const start = () => begin(this.#writer, "ROLLBACK; BEGIN IMMEDIATE");
      transaction = await whenFree(start, signal, since).catch(unavailable);
      const session = sessionOf(transaction);
      const result = await work(session);
      if (session.failure) throw session.failure;
      if (signal?.aborted) throw new StateFailure("abandoned");
      await this.#commit(transaction).catch(unavailable);
      return result;
    } finally {
      end(transaction);
      this.#lock.release();
    }
  }

  async view(): ReturnType<StateStore["view"]> {
    // A transaction's snapshot is taken at its first read.
    const start = () => begin(this.#viewers, "PRAGMA query_only = ON; PRAGMA schema_version");
    const transaction = await whenFree(start).catch(unavailable);
    return { run: sessionOf(transaction).run, end: async () => end(transaction) };
  }

  async close(): Promise<void> {
    await this.#lock.acquire();
    this.#viewers.close();
    // The driver really closes only at garbage collection, so SQLite's own last checkpoint may
    // never run. This one is best effort: whatever it leaves is safe in the log.
    await this.#writer.executeMultiple("PRAGMA wal_checkpoint(TRUNCATE)").catch(() => {});
    this.abandon();
    this.#lock.release();
  }

  abandon(): void {
    for (const client of [this.#writer, this.#reader, this.#viewers]) client.close();
  }

  async #commit(transaction: Transaction): Promise<void> {
    if (!this.#isInPlace()) throw new StateFailure("replaced");
    await transaction.executeMultiple("COMMIT");
  }
}

/**
 * Borrows a connection and takes its lock with `script`. The client's own `BEGIN IMMEDIATE` will
 * not do: once refused as busy it stays running, and every later commit on the connection fails.
 */
async function begin(client: Client, script: string): Promise<Transaction> {
  const transaction = await client.transaction("deferred");
  try {
    await transaction.executeMultiple(script);
    return transaction;
  } catch (error) {
    end(transaction);
    throw error;
  }
}

function end(transaction: Transaction | undefined): void {
  try {
    transaction?.close();
  } catch {
    // The client has dropped a connection that could not roll back, and will open another.
  }
}

function sessionOf(transaction: Transaction) {
  const session: StateSession & { failure?: StateFailure } = {
    run: (statement) =>
      execute(transaction, statement).catch((error) => {
        session.failure ??= failureOf(error);
        throw session.failure;
      }),
  };
  return session;
}

async function execute(on: Client | Transaction, statement: Statement): Promise<StatementResult> {
  const { sql, args } = translate(statement);
  const { rows, rowsAffected } = await on.execute({ sql, args: args as InValue[] });
  if (++statementsRun % STATEMENTS_PER_TURN === 0) await nextTurn();
  return { rows: rows as readonly StateRow[], changes: rowsAffected };
}

/** Retries while another process holds the file. SQLite's busy timeout would block the thread. */
async function whenFree<T>(
  attempt: () => Promise<T>,
  signal?: AbortSignal,
  since = performance.now(),
): Promise<T> {
  if (signal?.aborted) throw new StateFailure("abandoned");
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!isBusy(error) || performance.now() - since > BUSY_PATIENCE_MS) throw error;
    }
    await sleep(RETRY_PAUSE_MS * (0.5 + Math.random()));
    if (signal?.aborted) throw new StateFailure("locked");
  }
}

function isBusy(error: unknown): boolean {
  return error instanceof LibsqlError && error.code === "SQLITE_BUSY";
}

function failureOf(error: unknown): StateFailure {
  if (error instanceof StateFailure) return error;
  return new StateFailure((error instanceof LibsqlError && FAULTS[error.code]) || "other");
}

function unavailable(error: unknown): never {
  throw failureOf(error);
}
