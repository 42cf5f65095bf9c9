import type { SqlValue } from "../values/typed-value.ts";

export type Bindings = readonly SqlValue[] | Readonly<Record<string, SqlValue>>;

export interface Prepared {
  run(bindings?: Bindings): number;
  /** Every row. Only for text that Weir wrote itself: the driver aborts on invalid UTF-8. */
  rows(bindings?: Bindings): SqlValue[][];
  columnNames(): string[];
}

/** Port: a synchronous libSQL connection. Every method throws {@link SqlFault}. */
export interface Connection {
  /** Runs statements that take no parameters and return no rows. */
  exec(sql: string): void;
  /** `run` returns how many rows it changed. Statements are cached by their text. */
  prepare(sql: string): Prepared;
}

export type FaultKind = "memory" | "full" | "too_big" | "constraint" | "busy" | "io" | "sql";

/** A failed SQLite call. `driverText` can quote SQL and data: match it, and never forward it. */
export class SqlFault extends Error {
  override readonly name = "SqlFault";
  readonly kind: FaultKind;
  readonly #driverText: string;

  constructor(kind: FaultKind, driverText: string) {
    super(kind);
    this.kind = kind;
    this.#driverText = driverText;
  }

  get driverText(): string {
    return this.#driverText;
  }
}

export function isFault(error: unknown, ...kinds: FaultKind[]): error is SqlFault {
  return error instanceof SqlFault && kinds.includes(error.kind);
}

/** The first cell of a statement's first row, or undefined if it has no row. */
export function readValue(connection: Connection, sql: string, bindings?: Bindings) {
  return connection.prepare(sql).rows(bindings)[0]?.[0];
}
