import { asWeirError, WeirError } from "../../src/errors.ts";
import type { StateTables, StateTablesRead } from "../../src/snapshot/state-rows.ts";
import { fromTypedValue, type SqlValue, toTypedValue } from "../../src/values/typed-value.ts";
import { mapOperands, type StateRequest, type ToChild, type WireRows } from "./protocol.ts";

export type StateReply = Extract<ToChild, { type: "state" }>;

/** The parent's side: answers one job's requests for state rows. */
export class StateRelay {
  readonly #open: StateTables;
  readonly #signal: AbortSignal;
  #view: Promise<StateTablesRead> | undefined;
  #batches: AsyncIterator<readonly (readonly SqlValue[])[]> | undefined;

  constructor(open: StateTables, signal: AbortSignal) {
    this.#open = open;
    this.#signal = signal;
  }

  /** Never rejects. */
  async answer(request: StateRequest): Promise<StateReply> {
    try {
      if (request.step === "open") this.#view = this.#open(request.tables, this.#signal);
      const view = await this.#view;
      if (request.step === "select") {
        const filter = mapOperands(request.filter, fromTypedValue);
        this.#batches = view?.rows({ ...request, filter })[Symbol.asyncIterator]();
      }
      const batch = await this.#batches?.next();
      return !batch || batch.done
        ? { type: "state" }
        : { type: "state", rows: toWire(batch.value) };
    } catch (error) {
      const { reason } = asWeirError(error, "source_unavailable");
      const hint = "The evidence tables could not be read. Try again.";
      const failure = {
        reason: reason === "state_unavailable" ? "source_unavailable" : reason,
        hint,
      } as const;
      return { type: "state", failure };
    }
  }

  /** Never rejects. */
  async end(): Promise<void> {
    await this.#view?.then((view) => view.end()).catch(() => {});
  }
}

/** The child's side: the state tables, as seen through the parent. */
export function relayedStateTables(
  ask: (request: StateRequest) => Promise<StateReply>,
): StateTables {
  async function rowsOf(request: StateRequest): Promise<WireRows | undefined> {
    const { rows, failure } = await ask(request);
    if (failure) throw new WeirError(failure.reason, failure);
    return rows;
  }
  return async (tables) => {
    await rowsOf({ step: "open", tables });
    return {
      async *rows(request) {
        const filter = mapOperands(request.filter, toTypedValue);
        let rows = await rowsOf({ step: "select", ...request, filter });
        for (; rows; rows = await rowsOf({ step: "next" })) yield fromWire(rows);
      },
      // The parent ends the view with the job, which it must do for a killed child anyway.
      end: async () => {},
    };
  };
}

function toWire(rows: readonly (readonly SqlValue[])[]): WireRows {
  const cellOf = (value: SqlValue) =>
    typeof value === "bigint" ? ([`${value}`] as const) : typeof value === "object" ? null : value;
  return rows.map((row) => row.map(cellOf));
}

function fromWire(rows: WireRows): SqlValue[][] {
  return rows.map((row) =>
    row.map((cell) => (typeof cell === "object" && cell !== null ? BigInt(cell[0]) : cell)),
  );
}
