import type pg from "pg";
import { translator } from "../../src/state/state-dialect.ts";
import { StateFailure, type StateFault } from "../../src/state/state-failure.ts";
import type { Statement, StatementResult } from "../../src/state/state-store.ts";
import { errorCode } from "../error-code.ts";
import { StateBatch } from "./state-batch.ts";

/** A commit in flight is given a moment to be acknowledged, so that its outcome is seldom unknown. */
const ABORT_GRACE_MS = 200;

/** How long one wait may last, and what may end it sooner. */
export interface Patience {
  readonly ms: number;
  readonly signal?: AbortSignal | undefined;
}

/** By SQLSTATE. A lost connection has a system's code, or none. */
const FAULTS: readonly (readonly [RegExp, StateFault])[] = [
  [/^(55P03|40P01)$/, "locked"],
  [/^(57014|25P03)$/, "timeout"],
  [/^53100$/, "full"],
  [/^25006$/, "read_only"],
  [/^(28|42501|53300|3D000)/, "refused"],
  [/^(XX00[12]|42P01|3F000)$/, "damaged"],
  [/^58/, "io_error"],
  [/^(08|57P|E|$)/, "unreachable"],
];

const translate = translator("postgres");

/** The statements that each session has prepared. A session behind a pooler has no entry. */
const preparedBy = new WeakMap<pg.ClientBase, Map<string, string>>();

/**
 * Run on each new connection. Prepared statements last only where the session is this client's own,
 * and a pooler gives itself away by announcing a process id that is not the backend's.
 */
export async function detectPooler(client: pg.ClientBase): Promise<void> {
  const { rows } = await client.query("SELECT pg_backend_pid() AS pid");
  if ("processID" in client && rows[0]?.pid === client.processID) preparedBy.set(client, new Map());
}

/** A connection on loan from a pool. After any failure it is closed, which also rolls it back. */
export class StateConnection {
  #client: pg.PoolClient | undefined;
  #running = 0;

  static async borrow(pool: pg.Pool, patience: Patience): Promise<StateConnection> {
    if (patience.signal?.aborted) throw new StateFailure("abandoned");
    const connecting = pool.connect();
    try {
      return new StateConnection(await within(connecting, patience));
    } catch (error) {
      connecting.then(
        (late) => late.release(),
        () => {},
      );
      throw failureOf(error);
    }
  }

  private constructor(client: pg.PoolClient) {
    this.#client = client;
  }

  async send(statements: readonly Statement[], patience: Patience): Promise<StatementResult[]> {
    this.#running++;
    try {
      const client = this.#client;
      if (!client || patience.signal?.aborted) throw new StateFailure("abandoned");
      const batch = new StateBatch(statements.map(translate), preparedBy.get(client));
      return await within(client.query(batch).results, patience);
    } catch (error) {
      this.#discard();
      throw failureOf(error);
    } finally {
      this.#running--;
    }
  }

  /** Gives the connection back. It must be outside a transaction. */
  release(): void {
    this.#client?.release();
    this.#client = undefined;
  }

  /** Rolls back and gives the connection back, without waiting for a statement that is running. */
  async abandon(patience: Patience): Promise<void> {
    if (this.#running > 0) this.#discard();
    await this.send([{ sql: "ROLLBACK" }], patience).catch(() => {});
    this.release();
  }

  #discard(): void {
    this.#client?.release(true);
    this.#client = undefined;
  }
}

function failureOf(error: unknown): StateFailure {
  if (error instanceof StateFailure) return error;
  const code = errorCode(error);
  return new StateFailure(FAULTS.find(([pattern]) => pattern.test(code))?.[1] ?? "other");
}

/** A hung server sends no error, so the client keeps its own time. */
async function within<T>(pending: Promise<T>, { ms, signal }: Patience): Promise<T> {
  const timers: ReturnType<typeof setTimeout>[] = [];
  let onAbort = () => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      const failAfter = (delay: number, fault: StateFault) =>
        timers.push(setTimeout(() => reject(new StateFailure(fault)), delay));
      failAfter(ms, "timeout");
      onAbort = () => failAfter(ABORT_GRACE_MS, "abandoned");
      signal?.addEventListener("abort", onAbort);
      pending.then(resolve, reject);
    });
  } finally {
    for (const timer of timers) clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
  }
}
