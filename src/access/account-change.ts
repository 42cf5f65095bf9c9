import { SetupError, WeirError } from "../errors.ts";
import type { StateSession } from "../state/state-store.ts";
import type { AccessParts } from "./access-parts.ts";
import { type Actor, auditStatement, type ConfigChange } from "./config-audit.ts";
import { CREDENTIAL_CURRENT } from "./still-authorised.ts";
import { ACCOUNT_COLUMNS, type Account, readAccount } from "./stored-rows.ts";

/** A transaction that holds one account's lock. */
export interface AccountChange extends StateSession {
  readonly account: Account;
  audit(change: ConfigChange): Promise<unknown>;
}

/** Which signed-in accounts may make a change. The operator may make any. */
export type Permitted = "administrators" | "administrators_and_owner";

/**
 * Changes an account, its credentials or its grant. Each such change locks the account's row before
 * any other, as a release does, so they are ordered across instances and cannot deadlock.
 */
export function changeAccount<T>(
  parts: AccessParts,
  { actor, accountId, permitted }: { actor: Actor; accountId: string; permitted: Permitted },
  work: (change: AccountChange) => Promise<T>,
): Promise<T> {
  return parts.state.transaction(async (session) => {
    const { rows } = await session.run({
      sql: `SELECT ${ACCOUNT_COLUMNS} FROM weir.accounts WHERE id = ? AND tenant_id = ? FOR UPDATE`,
      args: [accountId, parts.tenant],
    });
    const ownerId = permitted === "administrators_and_owner" ? accountId : undefined;
    await requireActor(parts, session, actor, ownerId);
    if (!rows[0]) throw new SetupError("There is no such account. See `weir account list`.");
    return work({
      account: readAccount(rows[0]),
      run: (statement) => session.run(statement),
      audit: (change) => session.run(auditStatement(parts, actor, change)),
    });
  });
}

/** Throws `access_denied` unless the actor is the operator, or an administrator's or owner's login. */
export async function requireActor(
  { tenant, clock }: AccessParts,
  session: StateSession,
  actor: Actor,
  ownerId?: string,
): Promise<void> {
  if (actor.kind === "operator") return;
  const { rows } = await session.run({
    sql: `SELECT a.id, a.role
          FROM weir.credentials c JOIN weir.accounts a ON a.id = c.account_id
          WHERE c.id = ? AND c.tenant_id = ? AND c.kind = 'login' AND ${CREDENTIAL_CURRENT}`,
    args: [actor.authority.credential.id, tenant, clock.now()],
  });
  if (rows.some(({ id, role }) => role === "admin" || id === ownerId)) return;
  const hint = "This change needs the current login of an account that may make it.";
  throw new WeirError("access_denied", { hint });
}
