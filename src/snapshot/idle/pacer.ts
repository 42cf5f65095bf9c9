import { pause as sleep } from "../../waiting.ts";

/** Idle work starts once no query has run for this long, so that a burst is not slowed. */
const QUIET_MS = 15;
/** A caller who arrives during a step waits for it. */
const STEP_MS = 15;
/** An engine that has been kept busy this long with slow queries takes a step after each. */
const STARVED_MS = 3000;
const SLOW_QUERY_MS = 100;
const BURST_GAP_MS = 200;

/** Lets idle work run in short steps, and only between queries. */
export class Pacer {
  /** Whether the latest query came sooner after the one before than a person or a model could send it. */
  inBurst = false;
  #busySince: number | undefined;
  #quietAt = 0;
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
    const slow = now - (this.#busySince ?? now) >= SLOW_QUERY_MS;
    this.#quietAt = slow && now - this.#restedAt >= STARVED_MS ? now : now + QUIET_MS;
    this.#busySince = undefined;
    for (const wake of this.#waiting.splice(0)) wake();
  }

  /** Lets a waiting query in, and resolves when the next step may run. */
  async pause(): Promise<void> {
    do {
      if (this.#busySince !== undefined)
        await new Promise<void>((wake) => this.#waiting.push(wake));
      await sleep(Math.max(0, this.#quietAt - performance.now()));
    } while (this.#busySince !== undefined || performance.now() < this.#quietAt);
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
