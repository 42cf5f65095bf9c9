/** What the state store holds. Integers are `bigint` both ways; there are no booleans or blobs. */
export type StateValue = bigint | number | string | null;
export type StateRow = Readonly<Record<string, StateValue>>;

/**
 * One statement, written once for every store. Placeholders are `?`, and every table is written
 * `weir.name`: PostgreSQL keeps them in that schema, and the SQLite adapter drops the prefix.
 * `FOR SHARE` and `FOR UPDATE` lock rows on PostgreSQL, and are dropped on SQLite, whose writers
 * are serial anyway. Neither `?` nor `weir.` may appear in the text with another meaning.
 */
export interface Statement {
  readonly sql: string;
  readonly args?: readonly StateValue[];
}

export interface StatementResult {
  readonly rows: readonly StateRow[];
  /** Rows inserted, updated or deleted, for a statement without `RETURNING`. */
  readonly changes: number;
}

export interface StateSession {
  run(statement: Statement): Promise<StatementResult>;
}

export interface WriteOptions {
  /** Gives up waiting. A write that rejects may still have committed. */
  readonly signal?: AbortSignal | undefined;
  /** Told how long the wait for the in-process writer lock took, even if cancelled. SQLite only. */
  readonly onLockWait?: ((ns: bigint) => void) | undefined;
}

export type Dialect = "sqlite" | "postgres";

/** Port: Weir's own durable store. Every failure rejects with a `StateFailure`. */
export interface StateStore {
  readonly dialect: Dialect;
  /** Reads committed rows. It never waits for a writer. */
  read(statement: Statement, options?: Pick<WriteOptions, "signal">): Promise<readonly StateRow[]>;
  /** Commits all of the statements durably, or none, in as few round trips as it can. */
  write(statements: readonly Statement[], options?: WriteOptions): Promise<StatementResult[]>;
  /**
   * Runs `work` in one durable transaction. Those that name the same `lock` run one at a time,
   * across instances. What `work` throws rolls it back and passes through unchanged.
   */
  transaction<T>(
    work: (session: StateSession) => Promise<T>,
    options?: WriteOptions & { readonly lock?: string },
  ): Promise<T>;
  /** Opens one consistent, read-only view, which does not hold up writers. */
  view(): Promise<StateSession & { end(): Promise<void> }>;
  close(): Promise<void>;
}
