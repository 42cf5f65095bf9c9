import type { Clock } from "../clock.ts";
import type { Log } from "../log.ts";
import type { StateStore } from "../state/state-store.ts";
import type { PasswordHasher } from "./password-hasher.ts";

/** What access control is built from. */
export interface AccessParts {
  readonly state: StateStore;
  readonly tenant: string;
  readonly clock: Clock;
  readonly passwords: PasswordHasher;
  readonly log?: Log | undefined;
  /** Signs logins. Without it, only personal tokens work. */
  readonly signingKey?: string | undefined;
}
