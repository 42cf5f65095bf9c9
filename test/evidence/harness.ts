import { NS_PER_DAY, NS_PER_HOUR, NS_PER_MS, NS_PER_SECOND } from "../../src/clock.ts";
import { resolveLimits } from "../../src/config/limits.ts";
import { WeirError } from "../../src/errors.ts";
import { createEvidence } from "../../src/evidence/evidence.ts";
import { EVIDENCE_PUBLICATION } from "../../src/evidence/publication.ts";
import { Attempt } from "../../src/execution/attempt.ts";
import { Slots } from "../../src/execution/slots.ts";
import { EVERY_ROW } from "../../src/planner/plan.ts";
import { randomId } from "../../src/random-id.ts";
import { createStateTables } from "../../src/state/state-tables.ts";

export const SECOND = NS_PER_SECOND;
export const HOUR = NS_PER_HOUR;
export const DAY = NS_PER_DAY;

export function manualClock(start = BigInt(Date.UTC(2031, 0, 1, 10, 30)) * NS_PER_MS) {
  let passed = 0n;
  return {
    now: () => start + passed,
    elapsed: () => passed,
    advance(ns) {
      passed += ns;
    },
  };
}

/**
 * `state` behind a switch. `fault` is `refuse` (no write starts), `roll_back` (a transaction does
 * its work and is undone) or `lose_acknowledgement` (it commits, and rejects all the same).
 */
function withFaults(state) {
  const control = { fault: undefined, commits: 0, committed: new Set() };
  const failIf = (fault, wanted) => {
    if (fault === wanted) throw new WeirError("state_unavailable");
  };
  const transaction = async (work, options) => {
    const { fault } = control;
    failIf(fault, "refuse");
    const values = [];
    const result = await state.transaction(async (session) => {
      const run = (statement) => {
        values.push(...(statement.args ?? []));
        return session.run(statement);
      };
      const outcome = await work({ run });
      failIf(fault, "roll_back");
      return outcome;
    }, options);
    control.commits++;
    for (const value of values) control.committed.add(value);
    failIf(fault, "lose_acknowledgement");
    return result;
  };
  return { control, store: { dialect: state.dialect, transaction, view: () => state.view() } };
}

const NO_METRICS = { observeWrite() {}, observeWriterWait() {} };

/** One instance's recorder, driven by hand. Each has a tenant of its own unless told otherwise. */
export function startRecorder(
  state,
  clock,
  { tenant = randomId(), metrics = NO_METRICS, peerWaitMs = 0 } = {},
) {
  const { control, store } = withFaults(state);
  const logs = [];
  const log = (event) => logs.push(event);
  const slots = new Slots([{}], clock);
  const limits = resolveLimits();
  const parts = { state: store, tenant, clock, log, limits, slots, metrics, peerWaitMs };
  const evidence = createEvidence(parts);
  const published = EVIDENCE_PUBLICATION.tables;
  const open = createStateTables({ state, tenant, published, refresh: async () => {} });

  /** The named tables as they stand, in one view. Each is an array of objects. */
  async function peek(...names) {
    const view = await open(names, new AbortController().signal);
    try {
      const tables = [];
      for (const name of names) {
        const { table } = published.find((entry) => entry.table.name === `data_query_${name}`);
        const columns = table.columns.map((column) => column.name);
        const request = { table: table.name, columns, filter: EVERY_ROW, maxRows: 1e6 };
        const rows = [];
        for await (const batch of view.rows(request)) rows.push(...batch);
        tables.push(rows.map((row) => Object.fromEntries(columns.map((c, i) => [c, row[i]]))));
      }
      return tables;
    } finally {
      await view.end();
    }
  }

  return {
    evidence,
    control,
    logs,
    slots,
    tenant,
    peek,
    /** One table, after a refresh. */
    async read(name) {
      await evidence.refresh([`data_query_${name}`]);
      return (await peek(name))[0];
    },
    receive: (fields = {}) => Object.assign(new Attempt(clock, "library"), { mode: "sql" }, fields),
    async admit(attempt) {
      const queryId = randomId();
      attempt.enter("admission");
      attempt.deadlineAt = clock.now() + 5n * SECOND;
      await evidence.admit(attempt, queryId, (statements, options) =>
        store.transaction(async (session) => {
          for (const statement of statements) await session.run(statement);
        }, options),
      );
      attempt.queryId = queryId;
    },
    finish(attempt, error = undefined) {
      if (error) attempt.fail(error);
      attempt.responseState = error ? "error" : "allowed";
      attempt.finish("returned_to_transport");
      evidence.finish(attempt);
    },
    /** Nothing that it still holds in memory is ever written. */
    crash() {
      control.fault = "refuse";
      return evidence.close();
    },
    [Symbol.asyncDispose]: () => evidence.close(),
  };
}

/** The named fields of each row, as sorted lines of text. */
export function lines(rows, ...fields) {
  return rows.map((row) => fields.map((field) => String(row[field])).join(" ")).sort();
}
