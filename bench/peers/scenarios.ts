import { setTimeout as sleep } from "node:timers/promises";
import { median, sum } from "../support/statistics.ts";
import type { Contender, Row } from "./contenders.ts";
import { dashboard, INVESTIGATION, keyLookup } from "./workloads.ts";

export interface Timed {
  readonly sql: string;
  readonly rows: Row[];
  readonly ms: number;
}

export interface Run {
  readonly contender: Contender;
  readonly events: number;
  readonly refreshes: number;
  /** Commits a change to a row of the event table that no answer depends on. */
  write(): Promise<void>;
}

export interface Scenario {
  run(run: Run): Promise<Timed[]>;
  /** The figures to compare, in milliseconds, by name. */
  figures(timings: readonly number[]): Record<string, number>;
}

const STATEMENTS = dashboard(0).length;
const BETWEEN_REFRESHES_MS = 3000;

/** The peers do nothing between calls, so only Weir is made to sit out the pauses. */
function pause({ weir }: Contender, ms: number) {
  return weir && sleep(ms);
}

async function ask({ contender }: Run, sql: string, profile = "report"): Promise<Timed> {
  return { sql, ...(await contender.query(sql, profile)) };
}

export const SCENARIOS: Record<string, Scenario> = {
  dashboard: {
    async run(run) {
      const timed = [];
      for (let refresh = 0; refresh < run.refreshes; refresh++) {
        for (const sql of dashboard(refresh)) timed.push(await ask(run, sql));
        await pause(run.contender, BETWEEN_REFRESHES_MS);
      }
      return timed;
    },
    figures(timings) {
      const refreshes = Array.from({ length: timings.length / STATEMENTS }, (_, index) =>
        sum(timings.slice(index * STATEMENTS, (index + 1) * STATEMENTS)),
      );
      return {
        "dashboard, first refresh": refreshes[0],
        "dashboard, median refresh": median(refreshes),
        "dashboard, last refresh": refreshes.at(-1),
        "dashboard, all refreshes": sum(refreshes),
      };
    },
  },
  relentless: {
    async run(run) {
      const statements = Array.from({ length: run.refreshes }, (_, n) => dashboard(n)).flat();
      const timed = [];
      for (const sql of statements) timed.push(await ask(run, sql));
      return timed;
    },
    figures: (timings) => ({ "dashboard with no pauses, all refreshes": sum(timings) }),
  },
  investigation: {
    async run(run) {
      const timed = [];
      for (const sql of INVESTIGATION) {
        timed.push(await ask(run, sql));
        await pause(run.contender, 1000);
      }
      return timed;
    },
    figures: (timings) => ({ "investigation, summed": sum(timings) }),
  },
  written: {
    async run(run) {
      const timed = [];
      for (const sql of [...dashboard(0), ...dashboard(1)]) {
        await run.write();
        timed.push(await ask(run, sql));
      }
      return timed;
    },
    figures: (timings) => ({ "dashboard, written before each query": sum(timings) }),
  },
  lookup: {
    async run(run) {
      const timed = [];
      for (let n = 0; n < 3000; n++)
        timed.push(await ask(run, keyLookup(n, run.events), "interactive"));
      return timed;
    },
    figures: (timings) => ({ "key lookup, median": median(timings.slice(1000)) }),
  },
};
