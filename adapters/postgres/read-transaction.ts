import type { CatalogTable } from "../../src/catalog/catalog.ts";
import {
  descriptionQuery,
  type LiveRelation,
  liveRelation,
  nameLiterals,
  type RelationState,
  stateQuery,
} from "./live-relation.ts";
import type { Session, TextRow } from "./session.ts";
import { type Lease, PREPARED_STATE_QUERY, WATCH_CLIENT } from "./session-pool.ts";
import { REPLAY_QUERY, STAMP_QUERY, stampOf } from "./stamp.ts";

/** What earlier reads found out about a table. */
interface Knowledge {
  /** Undefined if it was not there. */
  readonly relation: LiveRelation | undefined;
  /** Its last state. `steady`: the check before had the same stamp, so the next likely will. */
  checked?: {
    readonly stamp: string | undefined;
    readonly state: RelationState | null;
    readonly steady: boolean;
  };
}

/** By published name. */
export type KnownRelations = Map<string, Knowledge>;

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

  const before = tables.map(({ name }) => known.get(name));
  const locks = lockStatements(before, lockViews);
  const stateQueries = () =>
    tables
      .map(nameLiterals)
      .map((names) =>
        traits.direct ? `EXECUTE ${PREPARED_STATE_QUERY} (${names.join()})` : stateQuery(...names),
      );
  // While nothing commits, the stamp alone proves that the catalogs are as they were.
  const expectsStill = locks.reads.length === 0 && before.every((it) => it?.checked?.steady);
  const replayBefore = traits.standby ? ["BEGIN", REPLAY_QUERY, "COMMIT"] : [];
  const queries = [STAMP_QUERY, ...(expectsStill ? [] : stateQueries())];
  const rows = await session.run(
    [...replayBefore, ...begin, ...locks.lock, ...locks.reads, ...queries].join(";"),
  );
  const [stampRow = [], ...stateRows] = rows.slice(-queries.length);
  const { token, history, replayed } = stampOf(stampRow, losses);
  // A standby's position says what the snapshot holds only if it stood still around it.
  const stamp = replayed === (traits.standby ? rows[0]?.[0] : null) ? token : undefined;
  const isStill = (it?: Knowledge) => stamp !== undefined && it?.checked?.stamp === stamp;

  let states: (RelationState | null)[];
  if (!expectsStill) states = stateRows.map(stateOf);
  else if (before.every(isStill)) states = before.map((it) => it?.checked?.state ?? null);
  else states = (await session.run(stateQueries().join(";"))).map(stateOf);
  const changed = tables.filter((_, at) => states[at]?.version !== before[at]?.relation?.version);
  if (changed.length > 0) await describe(session, changed, known);
  const after = tables.map(({ name }) => known.get(name));
  if (JSON.stringify(lockStatements(after, lockViews)) !== JSON.stringify(locks)) startAgain();

  const relations = new Map<string, LiveRelation & RelationState>();
  for (const [at, { name }] of tables.entries()) {
    const [knowledge, state = null] = [after[at], states[at]];
    if (!knowledge || state?.replaced || knowledge.relation?.version !== state?.version)
      startAgain();
    knowledge.checked = { stamp, state, steady: isStill(knowledge) };
    if (knowledge.relation && state) relations.set(name, { ...knowledge.relation, ...state });
  }
  return { stamp, history, relations };
}

function stateOf([json]: TextRow): RelationState | null {
  return JSON.parse(json ?? "null");
}

function startAgain(): never {
  throw new Error("a relation changed while the transaction was being opened");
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
    known.set(table.name, { relation: json ? liveRelation(table, json) : undefined });
  }
}

/**
 * `LOCK` comes before the snapshot is taken: a table truncated or rewritten in between would look
 * empty. What it cannot lock is locked by an empty read, and then checked for having been replaced.
 */
function lockStatements(tables: readonly (Knowledge | undefined)[], lockViews: boolean) {
  const lockable: string[] = [];
  const reads: string[] = [];
  for (const table of tables) {
    if (!table?.relation) continue;
    const { kind, whollyReadable, columns, sql } = table.relation;
    const takesLock = kind === "r" || kind === "p" || (kind === "v" && lockViews);
    if (takesLock && whollyReadable) lockable.push(sql);
    else if (whollyReadable || columns.size > 0) reads.push(`SELECT FROM ${sql} LIMIT 0`);
  }
  const lock = `LOCK TABLE ${lockable.join(", ")} IN ACCESS SHARE MODE`;
  return { lock: lockable.length > 0 ? [lock] : [], reads };
}
