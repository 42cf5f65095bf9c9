import type { Clock } from "../clock.ts";
import { randomId } from "../random-id.ts";

const PROCESS_ID = randomId();

/** One opening of the state store by one process. Its counters and its queue start from zero. */
export interface Instance {
  readonly tenant: string;
  readonly processId: string;
  readonly id: string;
  readonly openedAt: bigint;
  readonly clock: Clock;
}

export function createInstance(tenant: string, clock: Clock): Instance {
  return { tenant, processId: PROCESS_ID, id: randomId(), openedAt: clock.now(), clock };
}
