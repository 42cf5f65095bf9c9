import { type } from "arktype";
import { NS_PER_DAY, toRfc3339 } from "../clock.ts";
import { ScopeShape } from "../config/scope.ts";
import { SetupError, WeirError } from "../errors.ts";
import type { Statement } from "../state/state-store.ts";
import type { AccessParts } from "./access-parts.ts";
import { type AccountChange, changeAccount } from "./account-change.ts";
import { type Authority, CAPABILITIES, type Grant, type Scope } from "./authority.ts";
import type { Actor, ConfigChange } from "./config-audit.ts";
import { type Account, EMPTY_SCOPE, readGrant } from "./stored-rows.ts";

const GRANT_LIFETIME = 365n * NS_PER_DAY;
/** The scope of an administrator's first grant. */
export const FIRST_SQL_SCOPE: Scope = { ...EMPTY_SCOPE, capabilities: ["discover", "admin_sql"] };

export type AdminSqlResult =
  | { readonly kind: "ok"; readonly grant: Grant }
  | { readonly kind: "not_found" | "conflict" | "denied" };

/** An account has at most one grant. Each change raises its revision, and is audited. */
export interface Grants {
  /** It may be expired or revoked. */
  show(accountId: string): Promise<Grant | undefined>;
  /** Keeps an existing grant's expiry and revocation, unless `replace` issues a new one. */
  set(
    actor: Actor,
    accountId: string,
    scope: Scope,
    options?: { readonly replace?: boolean | undefined },
  ): Promise<Grant>;
  revoke(actor: Actor, accountId: string): Promise<Grant>;
  /** Gives a grant 365 days from now. It refuses a revoked one. */
  renew(actor: Actor, accountId: string): Promise<Grant>;
  /** An administrator's switch for their own SQL authority. Revision 0 creates the first grant. */
  setAdminSql(
    authority: Authority,
    expectedRevision: bigint,
    enabled: boolean,
  ): Promise<AdminSqlResult>;
}

/** One account's grant, under that account's lock. */
interface GrantChange {
  readonly account: Account;
  readonly current: Grant | undefined;
  save(action: ConfigChange["action"], next: Omit<Grant, "revision">): Promise<Grant>;
}

export function createGrants(parts: AccessParts): Grants {
  const { state, tenant, clock } = parts;
  const issue = (scope: Scope) => ({
    scope,
    expiresAt: clock.now() + GRANT_LIFETIME,
    revoked: false,
  });

  function change<T>(actor: Actor, accountId: string, work: (grant: GrantChange) => Promise<T>) {
    const target = { actor, accountId, permitted: "administrators" } as const;
    return changeAccount(parts, target, async (locked) => {
      const current = readGrant((await locked.run(selectGrant(tenant, accountId))).rows[0]);
      const revision = (current?.revision ?? 0n) + 1n;
      return work({
        account: locked.account,
        current,
        save: (action, next) => saveGrant(locked, tenant, action, { ...next, revision }),
      });
    });
  }

  return {
    show: async (accountId) => readGrant((await state.read(selectGrant(tenant, accountId)))[0]),

    set: (actor, accountId, given, { replace = false } = {}) =>
      change(actor, accountId, ({ account, current, save }) => {
        const scope = checkScope(given, account);
        if (!current) return save("create", issue(scope));
        return replace ? save("replace", issue(scope)) : save("update", { ...current, scope });
      }),

    revoke: (actor, accountId) =>
      change(actor, accountId, async ({ account, current = noGrant(account), save }) =>
        current.revoked ? current : save("revoke", { ...current, revoked: true }),
      ),

    renew: (actor, accountId) =>
      change(actor, accountId, ({ account, current = noGrant(account), save }) => {
        if (!current.revoked) return save("renew", issue(current.scope));
        throw new SetupError(
          `The grant of ${account.name} is revoked, and renewing does not restore it. ` +
            "Issue a new one with `weir grant set --replace`.",
        );
      }),

    setAdminSql(authority, expectedRevision, enabled) {
      const decide = async ({ current, save }: GrantChange): Promise<AdminSqlResult> => {
        if (!current && !enabled) return { kind: "not_found" };
        if (expectedRevision !== (current?.revision ?? 0n)) return { kind: "conflict" };
        if (!current) return { kind: "ok", grant: await save("create", issue(FIRST_SQL_SCOPE)) };
        const scope = withAdminSql(current.scope, enabled);
        return { kind: "ok", grant: await save("update", { ...current, scope }) };
      };
      const actor = { kind: "account", authority } as const;
      return change(actor, authority.principal.subjectId, decide).catch((error) => {
        if (error instanceof WeirError && error.reason === "access_denied") {
          return { kind: "denied" };
        }
        throw error;
      });
    },
  };
}

function selectGrant(tenant: string, accountId: string): Statement {
  return {
    sql: `SELECT revision, scope, expires_at, revoked
          FROM weir.grants WHERE tenant_id = ? AND subject_id = ?`,
    args: [tenant, accountId],
  };
}

async function saveGrant(
  { account, run, audit }: AccountChange,
  tenant: string,
  action: ConfigChange["action"],
  grant: Grant,
): Promise<Grant> {
  const { revision, scope, expiresAt, revoked } = grant;
  // A query admitted before a revocation stays dead even if the same scope is then issued again.
  await run({
    sql: `INSERT INTO weir.grants AS g (
            tenant_id, subject_id, revision, scope_revision, scope, expires_at, revoked)
          VALUES (?, ?, ?, ?, ?, ?, ?)
          ON CONFLICT (tenant_id, subject_id) DO UPDATE SET
            revision = excluded.revision,
            scope_revision = CASE WHEN g.scope = excluded.scope AND g.revoked = 0
                                  THEN g.scope_revision ELSE excluded.revision END,
            scope = excluded.scope,
            expires_at = excluded.expires_at,
            revoked = excluded.revoked`,
    args: [tenant, account.id, revision, revision, scopeText(scope), expiresAt, revoked ? 1n : 0n],
  });
  const detail = {
    capabilities: scope.capabilities,
    content: scope.content,
    datasets: scope.datasets.map(({ dataset, fields, row_policy }) => ({
      dataset,
      fields,
      row_policy: row_policy.map(({ field, op }) => ({ field, op })),
    })),
    expires_at: toRfc3339(expiresAt),
    revoked,
  };
  await audit({ subjectKind: "grant", subjectId: account.id, action, revision, detail });
  return grant;
}

/** The same scope always gives the same text, however its keys were ordered. */
function scopeText(scope: Scope): string {
  const keys = "capabilities content datasets dataset fields row_policy field op values";
  return JSON.stringify(scope, keys.split(" "));
}

function checkScope(given: Scope, account: Account): Scope {
  const scope = ScopeShape(given);
  if (scope instanceof type.errors) throw new SetupError(`The scope is invalid: ${scope.summary}`);
  if (scope.capabilities.includes("admin_sql") && account.role !== "admin") {
    throw new SetupError(
      `Only an administrator can hold admin_sql, and ${account.name} is not one.`,
    );
  }
  if (new Set(scope.datasets.map(({ dataset }) => dataset)).size < scope.datasets.length) {
    throw new SetupError("The scope lists a dataset twice. Give each dataset one entry.");
  }
  return { ...scope, capabilities: [...new Set(scope.capabilities)] };
}

function withAdminSql(scope: Scope, enabled: boolean): Scope {
  if (scope.capabilities.includes("admin_sql") === enabled) return scope;
  const capabilities = CAPABILITIES.filter((capability) =>
    capability === "admin_sql" ? enabled : scope.capabilities.includes(capability),
  );
  return { ...scope, capabilities };
}

/** Throws the `SetupError` for an account that has no grant. */
export function noGrant({ name }: Account): never {
  throw new SetupError(`${name} has no grant. Issue one with \`weir grant set\`.`);
}
