import { type Clock, NS_PER_SECOND } from "../clock.ts";
import type { Log } from "../log.ts";
import { StateFailure, type StateFault } from "./state-failure.ts";
import type { StateStore } from "./state-store.ts";

const QUIET_NS = 30n * NS_PER_SECOND;

/**
 * The same store, which also logs why it fails. An outage fails every call, so each cause is logged
 * at once and then only now and again, with the number of failures since its last event.
 */
export function withFailureLog(state: StateStore, log: Log, clock: Clock): StateStore {
  const tallies = new Map<StateFault, { quietUntil: bigint; failures: number }>();

  function note(error: unknown): never {
    if (!(error instanceof StateFailure) || error.fault === "abandoned") throw error;
    const now = clock.elapsed();
    const tally = tallies.get(error.fault) ?? { quietUntil: now, failures: 0 };
    tally.failures += 1;
    if (now >= tally.quietUntil) {
      const { failures } = tally;
      log({ level: "error", event: "state_store_failed", cause: error.fault, failures });
      tallies.set(error.fault, { quietUntil: now + QUIET_NS, failures: 0 });
    }
    throw error;
  }

  return {
    dialect: state.dialect,
    read: (statement, options) => state.read(statement, options).catch(note),
    write: (statements, options) => state.write(statements, options).catch(note),
    transaction: (work, options) => state.transaction(work, options).catch(note),
    async view() {
      const view = await state.view().catch(note);
      return { run: (statement) => view.run(statement).catch(note), end: () => view.end() };
    },
    close: () => state.close(),
  };
}
