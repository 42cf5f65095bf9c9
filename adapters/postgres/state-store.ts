import pg from "pg";
import { SetupError } from "../../src/errors.ts";
import { migrate } from "../../src/state/migrations.ts";
import type {
  Statement,
  StatementResult,
  StateRow,
  StateSession,
  StateStore,
  WriteOptions,
} from "../../src/state/state-store.ts";
import { clientConfig } from "./connection.ts";
import { detectPooler, type Patience, StateConnection } from "./state-connection.ts";

/** Reads and writes are on a call's path. They give up before its deadline does, as unavailable. */
const CALL_MS = 4000;
/** For each statement of a transaction, which may wait for another instance's. */
const TRANSACTION_MS = 20_000;
/** For each statement of a view. The query's own deadline ends the view sooner. */
const VIEW_MS = 120_000;
const CLOSE_MS = 1000;
const POOL_SIZE = 8;

// Release is ordered against revocation by row locks, which see the latest row only at this level.
const BEGIN: Statement = { sql: "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE" };
const BEGIN_VIEW: Statement = { sql: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" };
const COMMIT: Statement = { sql: "COMMIT" };

/** Local to the transaction, so that they hold behind a pooler and reach none of its other users. */
const SETTINGS = `
  SELECT set_config('statement_timeout', ?, true),
         set_config('idle_in_transaction_session_timeout', ?, true),
         CASE WHEN current_setting('synchronous_commit') <> 'remote_apply'
              THEN set_config('synchronous_commit', 'on', true) END`;

/** The server gives up a little before the client, so that no backend is left waiting. */
function settings(ms: number): Statement {
  return { sql: SETTINGS, args: [String(ms - 500), String(ms)] };
}

/** Opens the schema `weir` of a PostgreSQL database, and creates or migrates it. */
export async function openPostgresState(url: string): Promise<StateStore> {
  const state = new PostgresState(await clientConfig(url));
  try {
    await migrate(state);
    return state;
  } catch (error) {
    await state.close();
    if (error instanceof SetupError) throw error;
    throw new SetupError(
      "Cannot set up the state store. Its PostgreSQL server must be writable, and its role must " +
        "own the schema `weir` or be allowed to create it.",
    );
  }
}

class PostgresState implements StateStore {
  readonly dialect = "postgres";
  readonly #calls: pg.Pool;
  // Transactions and views can be held for long. In a pool of their own they delay no receipt.
  readonly #sessions: pg.Pool;
  readonly #clients = new Set<pg.PoolClient>();
  #closing: Promise<void> | undefined;

  constructor(config: pg.ClientConfig) {
    this.#calls = this.#pool(config);
    this.#sessions = this.#pool(config);
  }

  async read(statement: Statement, { signal }: WriteOptions = {}): Promise<readonly StateRow[]> {
    const [, result] = await this.#once([settings(CALL_MS), statement], signal);
    return result?.rows ?? [];
  }

  async write(statements: readonly Statement[], { signal }: WriteOptions = {}) {
    const results = await this.#once([BEGIN, settings(CALL_MS), ...statements, COMMIT], signal);
    return results.slice(2, -1);
  }

  async transaction<T>(
    work: (session: StateSession) => Promise<T>,
    { signal, lock }: WriteOptions & { readonly lock?: string } = {},
  ): Promise<T> {
    const patience = { ms: TRANSACTION_MS, signal };
    const opening = [BEGIN, settings(TRANSACTION_MS)];
    if (lock !== undefined) {
      const sql = "SELECT pg_advisory_xact_lock(hashtextextended(?, 0))";
      opening.push({ sql, args: [`weir:${lock}`] });
    }
    const connection = await this.#begin(opening, patience);
    try {
      const result = await work(sessionOf(connection, patience));
      await connection.send([COMMIT], patience);
      connection.release();
      return result;
    } catch (error) {
      await connection.abandon({ ms: CALL_MS });
      throw error;
    }
  }

  async view(): ReturnType<StateStore["view"]> {
    // The snapshot is taken by the statement that applies the settings.
    const connection = await this.#begin([BEGIN_VIEW, settings(VIEW_MS)], { ms: CALL_MS });
    const { run } = sessionOf(connection, { ms: VIEW_MS });
    return { run, end: () => connection.abandon({ ms: CALL_MS }) };
  }

  close(): Promise<void> {
    this.#closing ??= this.#end();
    return this.#closing;
  }

  /** Waits briefly for each connection to close in good order. A hung server's never would. */
  async #end(): Promise<void> {
    const clients = [...this.#clients];
    const closed = clients.map((client) => new Promise((resolve) => client.once("end", resolve)));
    const timer = setTimeout(() => {
      for (const client of clients) client.connection.stream.destroy();
    }, CLOSE_MS);
    for (const pool of [this.#calls, this.#sessions]) pool.end().catch(() => {});
    await Promise.all(closed);
    clearTimeout(timer);
  }

  async #once(statements: Statement[], signal?: AbortSignal): Promise<StatementResult[]> {
    const patience = { ms: CALL_MS, signal };
    const connection = await StateConnection.borrow(this.#calls, patience);
    const results = await connection.send(statements, patience);
    connection.release();
    return results;
  }

  async #begin(opening: Statement[], patience: Patience): Promise<StateConnection> {
    const connection = await StateConnection.borrow(this.#sessions, { ...patience, ms: CALL_MS });
    await connection.send(opening, patience);
    return connection;
  }

  #pool(config: pg.ClientConfig): pg.Pool {
    const pool = new pg.Pool({
      ...config,
      max: POOL_SIZE,
      connectionTimeoutMillis: CALL_MS,
      // Agents pause between calls, and a new connection costs many round trips.
      idleTimeoutMillis: 60_000,
    });
    // The pool drops a lost connection by itself. Without these listeners it would end the process.
    pool.on("error", () => {});
    pool.on("connect", (client) => {
      this.#clients.add(client);
      client.on("error", () => {});
      client.once("end", () => this.#clients.delete(client));
      detectPooler(client).catch(() => {});
    });
    return pool;
  }
}

function sessionOf(connection: StateConnection, patience: Patience): StateSession {
  return {
    async run(statement) {
      const [result = { rows: [], changes: 0 }] = await connection.send([statement], patience);
      return result;
    },
  };
}
