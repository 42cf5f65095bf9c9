import type pg from "pg";
import type {
  Statement,
  StatementResult,
  StateRow,
  StateValue,
} from "../../src/state/state-store.ts";

const TYPE = { bool: 16, int8: 20, int2: 21, int4: 23, text: 25, float8: 701, numeric: 1700 };
const INFERRED_TYPE = 0;
const MAX_PREPARED = 200;
/** A statement with more is a many-row insert, whose text seldom recurs and whose plan is large. */
const MAX_PREPARED_ARGS = 64;

/** Values come back as SQLite would give them. A sum of integers is a `numeric` here. */
const DECODERS: Record<number, (text: string) => StateValue> = {
  [TYPE.bool]: (text) => (text === "t" ? 1n : 0n),
  [TYPE.int2]: BigInt,
  [TYPE.int4]: BigInt,
  [TYPE.int8]: BigInt,
  [TYPE.float8]: Number,
  [TYPE.numeric]: (text) => (/^-?\d+$/.test(text) ? BigInt(text) : Number(text)),
};

/** The messages of the extended protocol, as `pg` really takes them. */
interface Wire {
  readonly stream: { cork?(): void; uncork?(): void };
  parse(message: { name: string; text: string; types: number[] }): void;
  bind(message: { statement: string; values: (string | null)[] }): void;
  describe(message: { type: "P" }): void;
  execute(message: object): void;
  sync(): void;
}

/**
 * Statements sent in one round trip, with their values bound. `pg` itself waits for each statement,
 * or commits each apart. Here the first failure skips the rest.
 */
export class StateBatch implements pg.Submittable {
  readonly results: Promise<StatementResult[]>;
  readonly #statements: readonly Required<Statement>[];
  readonly #prepared: Map<string, string> | undefined;
  readonly #finished: StatementResult[] = [];
  #columns: { name: string; decode: (text: string) => StateValue }[] | undefined;
  #rows: StateRow[] = [];
  #resolve: (results: StatementResult[]) => void = () => {};
  #reject: (error: unknown) => void = () => {};

  /** `prepared` names the statements that this session holds. Without it, none is kept. */
  constructor(statements: readonly Required<Statement>[], prepared?: Map<string, string>) {
    this.#statements = statements;
    this.#prepared = prepared;
    this.results = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
  }

  submit(connection: pg.Connection): void {
    const wire = connection as unknown as Wire;
    wire.stream.cork?.();
    for (const { sql, args } of this.#statements) {
      const statement = this.#parse(wire, sql, args.map(typeOf));
      wire.bind({ statement, values: args.map((value) => value?.toString() ?? null) });
      wire.describe({ type: "P" });
      wire.execute({});
    }
    wire.sync();
    wire.stream.uncork?.();
  }

  handleRowDescription({ fields }: { fields: pg.FieldDef[] }): void {
    this.#columns = fields.map(({ name, dataTypeID }) => ({
      name,
      decode: DECODERS[dataTypeID] ?? String,
    }));
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    const row: Record<string, StateValue> = {};
    this.#columns?.forEach(({ name, decode }, index) => {
      const text = fields[index];
      row[name] = typeof text === "string" ? decode(text) : null;
    });
    this.#rows.push(row);
  }

  handleCommandComplete({ text }: { text: string }): void {
    const changes = this.#columns ? 0 : Number(/\d+$/.exec(text)?.[0] ?? 0);
    this.#finished.push({ rows: this.#rows, changes });
    this.#rows = [];
    this.#columns = undefined;
  }

  handleEmptyQuery(): void {
    this.handleCommandComplete({ text: "" });
  }

  handleReadyForQuery(): void {
    this.#resolve(this.#finished);
  }

  handleError(error: unknown): void {
    this.#reject(error);
  }

  /** Returns the name under which the statement can be bound. */
  #parse(wire: Wire, text: string, types: number[]): string {
    const key = `${types}:${text}`;
    let name = this.#prepared?.get(key);
    if (name) return name;
    name = "";
    if (this.#prepared && this.#prepared.size < MAX_PREPARED && types.length <= MAX_PREPARED_ARGS) {
      name = `weir_${this.#prepared.size}`;
      this.#prepared.set(key, name);
    }
    wire.parse({ name, text, types });
    return name;
  }
}

function typeOf(value: StateValue): number {
  if (value === null) return INFERRED_TYPE;
  if (typeof value === "string") return TYPE.text;
  return typeof value === "bigint" ? TYPE.int8 : TYPE.float8;
}
