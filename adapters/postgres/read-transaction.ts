import type { CatalogTable } from "../../src/catalog/catalog.ts";
import {
  descriptionQuery,
  type LiveRelation,
  liveRelation,
  nameLiterals,
  type RelationState,
  stateQuery,
} from "./live-relation.ts";
import type { Session } from "./session.ts";
import { type Lease, PREPARED_STATE_QUERY, WATCH_CLIENT } from "./session-pool.ts";
import { REPLAY_QUERY, STAMP_QUERY, stampOf } from "./stamp.ts";

/** Relations as last described, by published name. Undefined for one that was not there. */
export type KnownRelations = Map<string, LiveRelation | undefined>;

/** An open transaction that holds a lock on each of its relations. */
export interface ReadTransaction {
  readonly stamp: string | undefined;
  /** See `Stamp.history`. */
  readonly history: string;
  /** By published name. One that has left the source is absent. */
  readonly relations: ReadonlyMap<string, LiveRelation & RelationState>;
}

export interface TransactionOptions {
  readonly known: KnownRelations;
  readonly timeoutMs: number;
  readonly losses: number;
  /** Locking a view fails if its owner may read only some columns of a table under it. */
  readonly lockViews: boolean;
}

/** Lets the client's own timer, which gives the better error, fire first. */
const TIMEOUT_GRACE_MS = 100;

/**
 * Opens a consistent view of `tables`, in one round trip if they are as last described. Throws if
 * they changed while it was being opened: the caller starts again on another connection.
 */
export async function openTransaction(
  { session, traits }: Lease,
  tables: readonly CatalogTable[],
  { known, timeoutMs, losses, lockViews }: TransactionOptions,
): Promise<ReadTransaction> {
  // Settings are local to the transaction, so that a pooler may give its backend to others.
  const begin = [
    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    `SET LOCAL statement_timeout = ${Math.ceil(timeoutMs) + TIMEOUT_GRACE_MS}`,
    "SET LOCAL jit = off",
    ...(traits.watchesClient ? [WATCH_CLIENT] : []),
  ];
  const unknown = tables.filter(({ name }) => !known.has(name));
  if (unknown.length > 0) await describe(session, unknown, known, begin, ["ROLLBACK"]);

  const expected = tables.map(({ name }) => known.get(name));
  const locks = lockStatements(expected, lockViews);
  const states = tables
    .map(nameLiterals)
    .map((names) =>
      traits.direct ? `EXECUTE ${PREPARED_STATE_QUERY} (${names.join()})` : stateQuery(...names),
    );
  const replayBefore = traits.standby ? ["BEGIN", REPLAY_QUERY, "COMMIT"] : [];
  const rows = await session.run(
    [...replayBefore, ...begin, ...locks, STAMP_QUERY, ...states].join(";"),
  );
  const replayedBefore = traits.standby ? rows[0]?.[0] : null;
  const [stampRow = [], ...stateRows] = rows.slice(-1 - tables.length);
  const found = stateRows.map(([json]): RelationState | null => JSON.parse(json ?? "null"));

  const changed = tables.filter((_, index) => found[index]?.version !== expected[index]?.version);
  if (changed.length > 0) await describe(session, changed, known);
  const actual = tables.map(({ name }) => known.get(name));
  const lockedAmiss = lockStatements(actual, lockViews).join() !== locks.join();
  if (lockedAmiss || found.some((state) => state?.replaced)) throw new Error("changed meanwhile");

  const relations = new Map<string, LiveRelation & RelationState>();
  for (const [index, { name }] of tables.entries()) {
    const [relation, state] = [actual[index], found[index]];
    if (relation?.version !== state?.version) throw new Error("changed meanwhile");
    if (relation && state) relations.set(name, { ...relation, ...state });
  }
  const { token, history, replayed } = stampOf(stampRow, losses);
  // A standby's position says what the snapshot holds only if it stood still around it.
  return { stamp: replayed === replayedBefore ? token : undefined, history, relations };
}

async function describe(
  session: Session,
  tables: readonly CatalogTable[],
  known: KnownRelations,
  before: readonly string[] = [],
  after: readonly string[] = [],
): Promise<void> {
  const rows = await session.run([...before, ...tables.map(descriptionQuery), ...after].join(";"));
  for (const [index, table] of tables.entries()) {
    const json = rows[index]?.[0];
    known.set(table.name, json ? liveRelation(table, json) : undefined);
  }
}

/**
 * `LOCK` comes before the snapshot is taken: a table truncated or rewritten in between would look
 * empty. What it cannot lock is locked by an empty read, and then checked for having been replaced.
 */
function lockStatements(relations: readonly (LiveRelation | undefined)[], lockViews: boolean) {
  const lockable: string[] = [];
  const reads: string[] = [];
  for (const relation of relations) {
    if (!relation) continue;
    const { kind, whollyReadable, columns, sql } = relation;
    const takesLock = kind === "r" || kind === "p" || (kind === "v" && lockViews);
    if (takesLock && whollyReadable) lockable.push(sql);
    else if (whollyReadable || columns.size > 0) reads.push(`SELECT FROM ${sql} LIMIT 0`);
  }
  const lock = `LOCK TABLE ${lockable.join(", ")} IN ACCESS SHARE MODE`;
  return lockable.length > 0 ? [lock, ...reads] : reads;
}
