import { randomId } from "../random-id.ts";
import { quoteName, quoteText } from "../values/text.ts";
import { type Connection, readValue } from "./connection.ts";
import { implies } from "./implies.ts";
import {
  createTableSql,
  hasColumns,
  qualified,
  SNAPSHOT_SCHEMA,
  type Snapshot,
  type SnapshotContent,
} from "./snapshot.ts";
import { accountedBytes } from "./source-limits.ts";
import type { CopyUsage } from "./source-reader.ts";

export const PAGE_BYTES = 8192;

/** Renaming a table re-reads the whole schema, so the schema is kept small. */
const MAX_RETAINED = 64;
const TRIFLE_BYTES = 64 * 1024;

/** The snapshots of one engine: which exist, which a query can see, and which to evict. */
export class SnapshotStore {
  /** The connection that writes snapshots. Caller SQL never runs on it. */
  readonly connection: Connection;
  readonly budgetBytes: number;
  /** Counts queries, as the clock for eviction. */
  queries = 0;
  readonly #retained = new Set<Snapshot>();
  readonly #visible = new Map<string, Snapshot>();
  /** Dropping a large table takes a while, so it waits until there is time or a need for room. */
  readonly #trash = new Set<Snapshot>();
  /** An emptied table, which spares the next small copy of the same columns any change of schema. */
  #spare: Snapshot | undefined;
  readonly #prefix = randomId();
  #names = 0;
  /** A copy counts as large until it has ended small. */
  #largeCopies = 0;

  constructor(connection: Connection, budgetBytes: number) {
    this.connection = connection;
    this.budgetBytes = budgetBytes;
    // The schema is writable for `buildIndex`. The first ANALYZE creates sqlite_stat1.
    connection.exec(`
      PRAGMA ${SNAPSHOT_SCHEMA}.page_size = ${PAGE_BYTES};
      PRAGMA writable_schema = ON;
      PRAGMA analysis_limit = 20000;
      ANALYZE ${SNAPSHOT_SCHEMA}`);
  }

  /** A name that no published table has. */
  privateName(): string {
    return `s${this.#prefix}_${++this.#names}`;
  }

  /** Leaves out the pages of dropped tables, which SQLite keeps for the next copy. */
  get usedBytes(): number {
    return (this.#pages("page_count") - this.#pages("freelist_count")) * PAGE_BYTES;
  }

  /** Whether more than a trifle was ever copied, so that a fresh engine would have more room. */
  get hasHeldRows(): boolean {
    return this.#largeCopies > 0;
  }

  get hasTrash(): boolean {
    return this.#trash.size > 0;
  }

  retainedOf(table: string): Snapshot[] {
    return [...this.#retained].filter((snapshot) => snapshot.table.name === table);
  }

  /** Creates an empty snapshot, under the published name if it is for the running query. */
  create(content: SnapshotContent, visibility: "visible" | "private"): Snapshot {
    const published = content.table.name;
    const name = visibility === "visible" ? published : this.privateName();
    if (
      this.#spare &&
      createTableSql(this.#spare.name, this.#spare) === createTableSql(name, content)
    ) {
      this.#spare = undefined;
    } else {
      this.#hide(name);
      this.#createTable(name, content);
    }
    this.#largeCopies++;
    const snapshot: Snapshot = {
      ...content,
      name,
      rows: 0,
      columnBytes: new Map(),
      freshness: undefined,
      indexes: [],
      analyzed: false,
      reuses: 0,
      usedAt: this.queries,
    };
    if (visibility === "visible") this.#visible.set(published, snapshot);
    return snapshot;
  }

  filled(snapshot: Snapshot, { rows, columnBytes }: CopyUsage): void {
    snapshot.rows = rows;
    if (accountedBytes({ rows, columnBytes }) <= TRIFLE_BYTES) this.#largeCopies--;
    snapshot.columnBytes = new Map(
      snapshot.columns.map((column, index) => [column, columnBytes[index] ?? 0]),
    );
  }

  /** Gives a retained snapshot its table's published name. */
  show(snapshot: Snapshot): void {
    const published = snapshot.table.name;
    snapshot.usedAt = this.queries;
    if (snapshot.name === published) return;
    this.#hide(published);
    this.#rename(snapshot, published);
    this.#visible.set(published, snapshot);
  }

  /** Keeps a snapshot for later queries, in place of any that it makes redundant. */
  retain(snapshot: Snapshot, freshness: NonNullable<Snapshot["freshness"]>): void {
    for (const other of this.retainedOf(snapshot.table.name)) {
      const redundant =
        hasColumns(snapshot, other.columns) && implies(other.filter, snapshot.filter, other.live);
      if (redundant) this.discard(other);
    }
    snapshot.freshness = freshness;
    this.#retained.add(snapshot);
  }

  discard(snapshot: Snapshot): void {
    snapshot.freshness = undefined;
    this.#retained.delete(snapshot);
    this.#trash.add(snapshot);
  }

  /** Ends a snapshot that was not retained. */
  release(snapshot: Snapshot): void {
    if (snapshot.analyzed || snapshot.indexes.length > 0) {
      this.drop(snapshot);
      return;
    }
    if (this.#spare) this.drop(this.#spare);
    this.connection.prepare(`DELETE FROM ${qualified(snapshot.name)}`).run();
    this.#spare = snapshot;
  }

  drop(snapshot: Snapshot): void {
    if (snapshot === this.#spare) this.#spare = undefined;
    this.connection.exec(`DROP TABLE ${qualified(snapshot.name)}`);
    snapshot.freshness = undefined;
    this.#retained.delete(snapshot);
    this.#trash.delete(snapshot);
    if (this.#visible.get(snapshot.name) === snapshot) this.#visible.delete(snapshot.name);
  }

  /** Drops one discarded index or table. Returns false if there was none. */
  dropSomeTrash(): boolean {
    const [snapshot] = this.#trash;
    if (!snapshot) return false;
    const index = snapshot.indexes.pop();
    if (index) this.connection.exec(`DROP INDEX ${qualified(index.name)}`);
    else this.drop(snapshot);
    return true;
  }

  /**
   * Evicts until `bytes` more would fit the budget, least recently used first, sparing what was used
   * within the last `sparedQueries`. Returns whether they fit.
   */
  makeRoom(bytes: number, sparedQueries = -1): boolean {
    while (this.#retained.size > MAX_RETAINED || this.usedBytes + bytes > this.budgetBytes) {
      if (this.dropSomeTrash()) continue;
      const [oldest] = [...this.#retained]
        .flatMap((snapshot) => [
          ...snapshot.indexes.map((index) => ({ snapshot, index, usedAt: index.usedAt })),
          { snapshot, index: undefined, usedAt: snapshot.usedAt },
        ])
        .sort((a, b) => a.usedAt - b.usedAt);
      if (!oldest || this.queries - oldest.usedAt <= sparedQueries) return false;
      if (oldest.index) this.dropIndex(oldest.snapshot, oldest.index.name);
      else this.drop(oldest.snapshot);
    }
    return true;
  }

  dropIndex(snapshot: Snapshot, name: string): void {
    this.connection.exec(`DROP INDEX ${qualified(name)}`);
    snapshot.indexes = snapshot.indexes.filter((index) => index.name !== name);
  }

  #createTable(name: string, content: SnapshotContent): void {
    // SQLite checks a new table with `integrity_check(name)`, which reads a name that starts with
    // a digit as a number, and then spends seconds on checking every table.
    const safeName = /^[+-]?\d/.test(name) ? this.privateName() : name;
    this.connection.exec(createTableSql(safeName, content));
    if (safeName === name) return;
    this.connection.exec(`ALTER TABLE ${qualified(safeName)} RENAME TO ${quoteName(name)}`);
  }

  #hide(published: string): void {
    const holder = this.#visible.get(published);
    this.#visible.delete(published);
    if (holder && holder === this.#spare) this.drop(holder);
    else if (holder) this.#rename(holder, this.privateName());
  }

  #rename(snapshot: Snapshot, name: string): void {
    // SQLite does not move a table's statistics with it.
    this.connection.exec(`
      UPDATE ${SNAPSHOT_SCHEMA}.sqlite_stat1 SET tbl = ${quoteText(name)}
        WHERE tbl = ${quoteText(snapshot.name)};
      ALTER TABLE ${qualified(snapshot.name)} RENAME TO ${quoteName(name)}`);
    snapshot.name = name;
  }

  #pages(pragma: string): number {
    return Number(readValue(this.connection, `PRAGMA ${SNAPSHOT_SCHEMA}.${pragma}`));
  }
}
