import type { Limits } from "../../config/limits.ts";
import { WeirError } from "../../errors.ts";
import { combine } from "../row-filter.ts";
import { qualified, type Snapshot } from "../snapshot.ts";
import type { SnapshotStore } from "../snapshot-store.ts";
import { MINIMUM_CELL_BYTES } from "../source-limits.ts";
import type { LiveTable, SourceReader } from "../source-reader.ts";
import type { Interest } from "./interest.ts";

const MAX_COLUMNS = 24;
const TIMEOUT_MS = 120_000;
/** A paused read of PostgreSQL holds a lock that changes of schema wait for. */
const LONGEST_PAUSE_MS = 5000;

/** Idle work evicts nothing that one of this many latest queries used. */
export const SPARED_QUERIES = 100;

export interface IdleParts {
  readonly store: SnapshotStore;
  readonly reader: SourceReader;
  readonly limits: Limits;
}

/** The columns seen so far and, while the table is narrow enough, those likely to be asked for next. */
export function wantedColumns({ table, columns, breadth }: Interest, live: LiveTable): string[] {
  const readable = table.columns.filter(({ name }) => live.columns.has(name));
  const unseen = readable.filter(({ name, type }) => !columns.has(name) && type !== "BLOB");
  const spare = breadth === "generous" ? Math.max(0, MAX_COLUMNS - columns.size) : 0;
  const extra = new Set(unseen.slice(0, spare));
  return readable.filter((it) => columns.has(it.name) || extra.has(it)).map(({ name }) => name);
}

/**
 * Loads every row of a table that queries keep scanning, so that any later filter can be answered
 * from memory. It stays within the `report` profile's source limits.
 */
export async function widen(parts: IdleParts, interest: Interest, giveWay: () => Promise<void>) {
  const { store, reader, limits } = parts;
  const { table } = interest;
  const controller = new AbortController();
  const pause = async () => {
    const timer = setTimeout(() => controller.abort(new WeirError("cancelled")), LONGEST_PAUSE_MS);
    await giveWay();
    clearTimeout(timer);
  };
  const options = { signal: controller.signal, timeoutMs: TIMEOUT_MS, idle: true };
  const read = await reader.begin([table], options);
  let snapshot: Snapshot | undefined;
  try {
    const { stamp } = read;
    const live = read.describe(table);
    if (!live?.retainable || stamp === undefined) return;
    if (stamp !== interest.stamp && !read.fingerprint) return;
    const fingerprint = await read.fingerprint?.(table);
    await pause();
    const columns = wantedColumns(interest, live);
    const rows = limits.report.source_rows;
    const bytes = Math.min(limits.source_bytes, store.budgetBytes / 2);
    const leastBytes =
      Math.min(live.estimatedRows ?? 0, rows) * columns.length * MINIMUM_CELL_BYTES;
    if (leastBytes > bytes) return narrow(interest);
    if (!store.makeRoom(leastBytes, SPARED_QUERIES)) return;

    const content = { table, live, columns, filter: combine("and", []) };
    snapshot = store.create(content, "private");
    const usage = await read.copy({
      ...content,
      target: qualified(snapshot.name),
      connection: store.connection,
      budget: { rows, bytes, cellBytes: limits.source_cell_bytes },
      pause,
    });
    await pause();
    store.filled(snapshot, usage);
    store.retain(snapshot, { stamp, fingerprint });
    interest.loaded(snapshot);
  } catch (error) {
    if (snapshot) store.discard(snapshot);
    if (!(error instanceof WeirError)) throw error;
    if (error.detail === "source_read/source_rows") interest.breadth = "none";
    else if (error.reason === "resource_limit") narrow(interest);
    else interest.loaded(undefined);
  } finally {
    await read.end();
  }
}

function narrow(interest: Interest): void {
  interest.breadth = interest.breadth === "generous" ? "seen" : "none";
  interest.due = true;
}
