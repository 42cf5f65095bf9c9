import { pause as sleep } from "../../waiting.ts";

/** Idle work starts once no query has run for this long, so that a burst is not slowed. */
const QUIET_MS = 15;
/** A caller who arrives during a step waits for it. */
const STEP_MS = 9;
/** An engine kept busy this long would never improve, so it borrows time after each slow query. */
const STARVED_MS = 2000;
const SLOW_QUERY_MS = 40;
const BORROWED_SHARE = 0.25;
const MAX_BORROWED_MS = 30;
const BURST_GAP_MS = 200;

/** Lets idle work run in short steps, and only between queries. */
export class Pacer {
  /** Whether the latest query came sooner after the one before than a person or a model could send it. */
  inBurst = false;
  #busySince: number | undefined;
  #quietAt = 0;
  #borrowedUntil = 0;
  #restedAt = performance.now();
  #waiting: (() => void)[] = [];

  suspend(): void {
    const now = performance.now();
    if (now >= this.#quietAt + QUIET_MS) this.#restedAt = now;
    this.inBurst = now < this.#quietAt + BURST_GAP_MS;
    this.#busySince = now;
  }

  resume(): void {
    const now = performance.now();
    const spentMs = now - (this.#busySince ?? now);
    if (spentMs >= SLOW_QUERY_MS && now - this.#restedAt >= STARVED_MS) {
      this.#borrowedUntil = now + Math.min(spentMs * BORROWED_SHARE, MAX_BORROWED_MS);
    }
    this.#quietAt = now + QUIET_MS;
    this.#busySince = undefined;
    for (const wake of this.#waiting.splice(0)) wake();
  }

  /** Lets a waiting query in, and resolves when the next step may run. */
  async pause(): Promise<void> {
    for (let yielded = false; ; yielded = true) {
      const now = performance.now();
      if (this.#busySince !== undefined)
        await new Promise<void>((wake) => this.#waiting.push(wake));
      else if (now < this.#borrowedUntil || (yielded && now >= this.#quietAt)) return;
      else await sleep(Math.max(0, this.#quietAt - now));
    }
  }
}

/** Calls `step` with a number of rows that keeps each call short, until it returns false. */
export async function inSteps(pause: () => Promise<void>, step: (rows: number) => boolean) {
  let rows = 64;
  for (let more = true; more; ) {
    await pause();
    const startedAt = performance.now();
    more = step(rows);
    const growth = Math.min(4, STEP_MS / (performance.now() - startedAt));
    rows = Math.max(1, Math.min(50_000, Math.floor(rows * growth)));
  }
}
