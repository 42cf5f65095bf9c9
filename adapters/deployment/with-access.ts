import { type Access, createAccess } from "../../src/access/access.ts";
import { systemClock } from "../../src/clock.ts";
import type { StateStore } from "../../src/state/state-store.ts";
import { scryptHasher } from "./scrypt-hasher.ts";

/** Runs `work` on a tenant's accounts, tokens and grants, with no server. It closes `state`. */
export async function withAccess<Result>(
  state: StateStore,
  tenant: string,
  work: (access: Access) => Promise<Result>,
): Promise<Result> {
  try {
    return await work(createAccess({ state, tenant, clock: systemClock, passwords: scryptHasher }));
  } finally {
    await state.close();
  }
}
