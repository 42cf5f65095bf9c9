import { SetupError } from "../errors.ts";
import { randomId } from "../random-id.ts";
import type { AccessParts } from "./access-parts.ts";
import { changeAccount, requireActor } from "./account-change.ts";
import { accountKey, checkAccountName } from "./account-name.ts";
import { ROLES, type Role } from "./authority.ts";
import { type Actor, auditStatement } from "./config-audit.ts";
import { randomSecret } from "./secrets.ts";
import { ACCOUNT_COLUMNS, type Account, readAccount } from "./stored-rows.ts";

const MIN_PASSWORD_LENGTH = 12;
export const MAX_PASSWORD_LENGTH = 1024;
const GENERATED_PASSWORD_BYTES = 12;
const NO_SERVICE_PASSWORD = "A service account has no password. Use `weir token create`.";

export interface NewAccount {
  readonly name: string;
  readonly role: Role;
  /** Generated if absent. A service account has none. */
  readonly password?: string | undefined;
}

/** Accounts are named without regard to letter case, and are disabled rather than deleted. */
export interface Accounts {
  /** The account has no grant yet. */
  add(actor: Actor, account: NewAccount): Promise<{ id: string; password?: string }>;
  list(): Promise<Account[]>;
  find(name: string): Promise<Account | undefined>;
  /** As `find`, but a missing account is a `SetupError`. */
  named(name: string): Promise<Account>;
  /** Ends the account's logins, tokens and running queries. */
  disable(actor: Actor, name: string): Promise<void>;
  /** Ends the account's logins. Its personal tokens go on working. */
  setPassword(actor: Actor, name: string, password?: string): Promise<{ password: string }>;
}

export function createAccounts(parts: AccessParts): Accounts {
  const { state, tenant, clock, passwords } = parts;
  const select = `SELECT ${ACCOUNT_COLUMNS} FROM weir.accounts WHERE tenant_id = ?`;

  async function find(name: string) {
    const sql = `${select} AND name_key = ?`;
    const [row] = await state.read({ sql, args: [tenant, accountKey(name)] });
    return row && readAccount(row);
  }

  async function named(name: string) {
    const account = await find(name);
    if (account) return account;
    throw new SetupError(`There is no account ${JSON.stringify(name)}. See \`weir account list\`.`);
  }

  return {
    find,
    named,

    async list() {
      const rows = await state.read({ sql: `${select} ORDER BY created_at, id`, args: [tenant] });
      return rows.map(readAccount);
    },

    async add(actor, { name: typed, role, password: chosen }) {
      if (!ROLES.includes(role)) throw new SetupError(`The role is one of ${ROLES.join(", ")}.`);
      if (role === "service" && chosen !== undefined) throw new SetupError(NO_SERVICE_PASSWORD);
      const name = checkAccountName(typed, role);
      const password = role === "service" ? undefined : choosePassword(chosen);
      const hash = password ? await passwords.hash(password) : null;
      const id = randomId();
      await state.transaction(async (session) => {
        await requireActor(parts, session, actor);
        const { changes } = await session.run({
          sql: `INSERT INTO weir.accounts (id, tenant_id, name, name_key, role, password_hash, created_at)
                VALUES (?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT DO NOTHING`,
          args: [id, tenant, name, accountKey(name), role, hash, clock.now()],
        });
        if (changes === 0) throw new SetupError(`There is already an account ${name}.`);
        const change = { subjectKind: "account", subjectId: id, action: "create" } as const;
        await session.run(auditStatement(parts, actor, { ...change, detail: { name, role } }));
      });
      return password ? { id, password } : { id };
    },

    async disable(actor, name) {
      const { id } = await named(name);
      const target = { actor, accountId: id, permitted: "administrators" } as const;
      await changeAccount(parts, target, async ({ account, run, audit }) => {
        if (account.disabled) return;
        await run({ sql: "UPDATE weir.accounts SET disabled = 1 WHERE id = ?", args: [id] });
        await audit({ subjectKind: "account", subjectId: id, action: "disable" });
      });
    },

    async setPassword(actor, name, chosen) {
      const { id, role } = await named(name);
      if (role === "service") throw new SetupError(NO_SERVICE_PASSWORD);
      const password = choosePassword(chosen);
      const hash = await passwords.hash(password);
      const target = { actor, accountId: id, permitted: "administrators_and_owner" } as const;
      await changeAccount(parts, target, async ({ run, audit }) => {
        await run({
          sql: "UPDATE weir.accounts SET password_hash = ? WHERE id = ?",
          args: [hash, id],
        });
        await run({
          sql: "DELETE FROM weir.credentials WHERE account_id = ? AND kind = 'login'",
          args: [id],
        });
        await audit({ subjectKind: "account", subjectId: id, action: "password" });
      });
      return { password };
    },
  };
}

function choosePassword(chosen = randomSecret(GENERATED_PASSWORD_BYTES)): string {
  if (chosen.length < MIN_PASSWORD_LENGTH || chosen.length > MAX_PASSWORD_LENGTH) {
    throw new SetupError(
      `A password has ${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters.`,
    );
  }
  return chosen;
}
