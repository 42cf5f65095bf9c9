import type { Limits, Profile } from "../config/limits.ts";
import { WeirError } from "../errors.ts";
import type { ColumnRef } from "../planner/plan.ts";
import { type BoundFilter, bindFilter, NO_ROWS } from "./bind-filter.ts";
import type { SourceUsage } from "./job.ts";
import { joinKeys } from "./join-keys.ts";
import { loadOrder, type OrderedLoad } from "./load-order.ts";
import type { Evaluate } from "./operands.ts";
import { findReusable, neededUsage, sourceSeeks, wholeUsage } from "./reuse.ts";
import { keepsEveryRow } from "./row-filter.ts";
import { qualified, type Snapshot, type SnapshotContent } from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";
import { accountedBytes, requireWithin, usageThatBreaks } from "./source-limits.ts";
import type { CopyBudget } from "./source-reader.ts";
import type { LiveNeed } from "./table-needs.ts";

/** A filtered copy that took less than this is cheaper to make again than to keep. */
const WORTH_KEEPING_MS = 2;

/** A table of the running query, and the snapshot that stands for it. */
export interface LoadedTable {
  readonly need: LiveNeed;
  readonly snapshot: Snapshot;
  /** About how many rows the source would have had to visit. */
  readonly scannedRows: number;
}

export interface LoadingParts {
  readonly store: SnapshotStore;
  readonly limits: Limits;
  readonly profile: Profile;
  readonly evaluate: Evaluate;
  /** Whether the source's stamp has been seen to move, so that a fingerprint is worth its scan. */
  readonly stampMoves: boolean;
}

/** Puts a snapshot under the name of each table of one query, within the profile's source budget. */
export class Loading {
  readonly #parts: LoadingParts;
  readonly #order: readonly OrderedLoad<LiveNeed>[];
  readonly #filters = new Map<string, BoundFilter>();
  readonly #loaded = new Map<string, LoadedTable>();
  readonly #usage = new Map<string, SourceUsage>();
  /** Copies that are not retained, to drop once the query has run. */
  readonly #transient = new Set<Snapshot>();
  #overstated = false;

  constructor(needs: readonly LiveNeed[], parts: LoadingParts) {
    this.#parts = parts;
    const largeRows = parts.limits[parts.profile].source_rows / 10;
    this.#order = [
      ...loadOrder(
        needs.filter(({ opened }) => opened),
        largeRows,
      ),
      ...needs.filter(({ opened }) => !opened).map((need) => ({ need, keyTables: new Set([]) })),
    ];
  }

  /** What has been measured so far, also after a failure. */
  get sources(): SourceUsage[] {
    return [...this.#usage.values()];
  }

  async load(): Promise<LoadedTable[]> {
    try {
      // Under `report`, a retained snapshot's own size stands in for a count, which costs a scan.
      await this.#loadAll(this.#parts.profile === "report");
    } catch (error) {
      const overBudget = error instanceof WeirError && error.reason === "resource_limit";
      if (!overBudget || !this.#overstated) throw error;
      this.releaseTransient();
      this.#usage.clear();
      await this.#loadAll(false);
    }
    return [...this.#loaded.values()];
  }

  releaseTransient(): void {
    for (const snapshot of this.#transient) this.#parts.store.release(snapshot);
    this.#transient.clear();
  }

  async #loadAll(mayOverstate: boolean): Promise<void> {
    const { limits, profile } = this.#parts;
    let rows = limits[profile].source_rows;
    let bytes = limits.source_bytes;
    for (const { need } of this.#order) {
      const budget = { rows, bytes, cellBytes: limits.source_cell_bytes };
      const table = need.name;
      const noteOverflow = (error: unknown): never => {
        const least = usageThatBreaks(budget, error);
        if (least) this.#usage.set(table, { table, origin: "read", ...least, partial: true });
        throw error;
      };
      const { table: published, live, columns } = need;
      const content = { table: published, live, columns, filter: this.#filterOf(need).filter };
      const reused = await this.#reuse(need, content, budget, mayOverstate).catch(noteOverflow);
      const { snapshot, usage } =
        reused ?? (await this.#copy(need, content, budget).catch(noteOverflow));
      const lookedUp = sourceSeeks(content, profile);
      const scannedRows = lookedUp ? usage.rows : (live.estimatedRows ?? usage.rows);
      this.#loaded.set(table, { need, snapshot, scannedRows });
      const origin = reused ? "retained" : "read";
      this.#usage.set(table, { table, origin, rows: usage.rows, bytes: accountedBytes(usage) });
      rows -= usage.rows;
      bytes -= accountedBytes(usage);
    }
  }

  async #reuse(
    need: LiveNeed,
    content: SnapshotContent,
    budget: CopyBudget,
    mayOverstate: boolean,
  ) {
    const { store, profile } = this.#parts;
    if (store.retainedOf(need.name).length === 0) return undefined;
    const snapshot = await findReusable(store, need.read, content, profile);
    if (!snapshot) return undefined;
    store.show(snapshot);
    snapshot.reuses++;
    const overstate = mayOverstate && !sourceSeeks(content, profile);
    this.#overstated ||= overstate && !keepsEveryRow(content.filter);
    const usage = overstate
      ? wholeUsage(snapshot, need.columns)
      : neededUsage(store, snapshot, content, budget.rows);
    requireWithin(budget, need.name, usage);
    return { snapshot, usage };
  }

  async #copy(need: LiveNeed, content: SnapshotContent, budget: CopyBudget) {
    const { store, profile, stampMoves } = this.#parts;
    const { read, table, live } = need;
    // A large copy can use the pages of what went stale.
    if (!sourceSeeks(content, profile)) while (store.dropSomeTrash());
    const snapshot = store.create(content, "visible");
    this.#transient.add(snapshot);
    const startedAt = performance.now();
    const { connection } = store;
    const usage = await read.copy({
      ...content,
      target: qualified(table.name),
      connection,
      budget,
    });
    store.filled(snapshot, usage);

    const whole = keepsEveryRow(content.filter);
    const worthKeeping = whole || performance.now() - startedAt >= WORTH_KEEPING_MS;
    if (store.budgetBytes > 0 && live.retainable && read.stamp !== undefined && worthKeeping) {
      const fingerprint = whole && stampMoves ? await read.fingerprint?.(table) : undefined;
      store.retain(snapshot, { stamp: read.stamp, fingerprint });
      this.#transient.delete(snapshot);
    }
    return { snapshot, usage };
  }

  #filterOf(need: LiveNeed): BoundFilter {
    if (!need.opened) return NO_ROWS;
    let bound = this.#filters.get(need.name);
    if (!bound) {
      const stepOf = (name: string) => this.#order.find((step) => step.need.name === name);
      bound = bindFilter(need.filter, {
        table: need.name,
        evaluate: this.#parts.evaluate,
        column: ({ table, column }) => stepOf(table)?.need.live.columns.get(column),
        keys: (of, most) =>
          stepOf(need.name)?.keyTables.has(of.table) ? this.#keys(of, most) : undefined,
        pushable: (filter) => need.read.pushable(need.table, filter),
      });
      this.#filters.set(need.name, bound);
    }
    return bound;
  }

  #keys({ table, column }: ColumnRef, most: number) {
    const loaded = this.#loaded.get(table);
    if (!loaded) return undefined;
    const { filter, whole } = this.#filterOf(loaded.need);
    if (keepsEveryRow(filter)) return undefined;
    const values = joinKeys(this.#parts.store.connection, loaded.snapshot, filter, column, most);
    return values && { values, whole };
  }
}
