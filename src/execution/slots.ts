import type { Clock } from "../clock.ts";
import type { Engine } from "./engine.ts";

/** A reading of the slots' use since they were created. */
export interface Occupancy {
  readonly capacity: number;
  readonly active: number;
  readonly acquisitions: number;
  readonly releases: number;
  readonly rejections: number;
  readonly elapsedNs: bigint;
  /** Occupied slots, integrated over time. */
  readonly occupiedSlotNs: bigint;
  /** Time during which every slot was occupied. */
  readonly saturatedNs: bigint;
}

export interface Slot {
  readonly engine: Engine;
  /** Safe to call more than once. */
  release(): void;
}

/** The process's execution capacity: one engine a slot, and no queue. */
export class Slots {
  readonly #engines: readonly Engine[];
  /** A stack, so that the engine used last, whose retained snapshots are warm, is used next. */
  readonly #free: Engine[];
  readonly #clock: Clock;
  readonly #createdAt: bigint;
  #countedUntil: bigint;
  #acquisitions = 0;
  #rejections = 0;
  #occupiedSlotNs = 0n;
  #saturatedNs = 0n;

  constructor(engines: readonly Engine[], clock: Clock) {
    this.#engines = engines;
    this.#free = [...engines];
    this.#clock = clock;
    this.#createdAt = clock.elapsed();
    this.#countedUntil = this.#createdAt;
  }

  /** Takes a free slot, or returns undefined at once. */
  acquire(): Slot | undefined {
    this.#countTime();
    const engine = this.#free.pop();
    if (!engine) {
      this.#rejections++;
      return undefined;
    }
    this.#acquisitions++;
    let held = true;
    const release = () => {
      if (!held) return;
      held = false;
      this.#countTime();
      this.#free.push(engine);
    };
    return { engine, release };
  }

  occupancy(): Occupancy {
    this.#countTime();
    return {
      capacity: this.#engines.length,
      active: this.#active,
      acquisitions: this.#acquisitions,
      releases: this.#acquisitions - this.#active,
      rejections: this.#rejections,
      elapsedNs: this.#countedUntil - this.#createdAt,
      occupiedSlotNs: this.#occupiedSlotNs,
      saturatedNs: this.#saturatedNs,
    };
  }

  async close(): Promise<void> {
    await Promise.all(this.#engines.map((engine) => engine.close()));
  }

  get #active(): number {
    return this.#engines.length - this.#free.length;
  }

  #countTime(): void {
    const now = this.#clock.elapsed();
    const span = now - this.#countedUntil;
    this.#countedUntil = now;
    this.#occupiedSlotNs += span * BigInt(this.#active);
    if (this.#free.length === 0) this.#saturatedNs += span;
  }
}
