import { WeirError } from "../errors.ts";

/** Why a state store failed. `abandoned` is no fault of the store: its caller stopped waiting. */
export type StateFault =
  | "locked"
  | "full"
  | "read_only"
  | "damaged"
  | "replaced"
  | "io_error"
  | "unreachable"
  | "refused"
  | "timeout"
  | "abandoned"
  | "other";

/** What every failure of a state store becomes. Of the driver's error it keeps only the kind. */
export class StateFailure extends WeirError {
  /** For the operator's log. Callers are not told. */
  readonly fault: StateFault;

  constructor(fault: StateFault) {
    const hint = "The server cannot reach its state store, so nothing is released. Try again.";
    super("state_unavailable", { hint });
    this.fault = fault;
  }
}
