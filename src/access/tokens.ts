import { SetupError } from "../errors.ts";
import { randomId } from "../random-id.ts";
import type { AccessParts } from "./access-parts.ts";
import { changeAccount } from "./account-change.ts";
import { TOOL_NAMES } from "./authority.ts";
import type { Actor } from "./config-audit.ts";
import { digest, randomSecret } from "./secrets.ts";
import { readInteger, readTools } from "./stored-rows.ts";

/** Tells a personal token from a JWT, and lets a secret scanner spot one. */
export const TOKEN_PREFIX = "weir_";

const TOKEN_BYTES = 32;
const MAX_TOOLS = 64;
const ONE_SHORT_LINE = /^\P{Cc}{0,200}$/u;
const permitted = "administrators_and_owner";

export interface TokenOptions {
  /** Exact qualified tool names. None allows every tool; a wildcard or bare name allows nothing. */
  readonly tools?: readonly string[] | undefined;
  /** A note for the owner, such as where the token is used. */
  readonly label?: string | undefined;
}

/** What is known of a token after it has been issued. */
export interface TokenSummary {
  readonly id: string;
  readonly accountId: string;
  readonly accountName: string;
  readonly tools: readonly string[];
  readonly label: string;
  /** Unix nanoseconds. */
  readonly createdAt: bigint;
  readonly revoked: boolean;
}

/** Personal tokens, each bound to an account's id. Only a hash is stored. */
export interface Tokens {
  create(
    actor: Actor,
    accountId: string,
    options?: TokenOptions,
  ): Promise<{ id: string; token: string }>;
  list(accountId?: string): Promise<TokenSummary[]>;
  /** False if there is no such token, or it is not `ownerId`'s. Revoking twice changes nothing. */
  revoke(actor: Actor, id: string, ownerId?: string): Promise<boolean>;
}

/** The entries of a tool scope that name no tool, and so allow nothing. */
export function unknownTools(tools: readonly string[]): string[] {
  return tools.filter((tool) => !TOOL_NAMES.some((name) => name === tool));
}

export function createTokens(parts: AccessParts): Tokens {
  const { state, tenant, clock } = parts;

  return {
    async create(actor, accountId, { tools: given = [], label = "" } = {}) {
      const tools = [...new Set(given)];
      if (tools.length > MAX_TOOLS) throw new SetupError(`Name at most ${MAX_TOOLS} tools.`);
      if (![label, ...tools].every((text) => ONE_SHORT_LINE.test(text))) {
        throw new SetupError("A label or a tool's name is one line of at most 200 characters.");
      }
      const id = randomId();
      const token = TOKEN_PREFIX + randomSecret(TOKEN_BYTES);
      const hash = await digest(token);
      await changeAccount(parts, { actor, accountId, permitted }, async (change) => {
        if (change.account.disabled) throw new SetupError(`${change.account.name} is disabled.`);
        await change.run({
          sql: `INSERT INTO weir.credentials (
                  id, tenant_id, account_id, kind, token_hash, tools, label, created_at)
                VALUES (?, ?, ?, 'token', ?, ?, ?, ?)`,
          args: [id, tenant, accountId, hash, JSON.stringify(tools), label, clock.now()],
        });
        const known = TOOL_NAMES.filter((name) => tools.length === 0 || tools.includes(name));
        const detail = { account_id: accountId, tools: known };
        await change.audit({ subjectKind: "token", subjectId: id, action: "create", detail });
      });
      return { id, token };
    },

    async list(accountId) {
      const rows = await state.read({
        sql: `SELECT c.id, c.account_id, a.name, c.tools, c.label, c.created_at, c.revoked
              FROM weir.credentials c JOIN weir.accounts a ON a.id = c.account_id
              WHERE c.tenant_id = ? AND c.kind = 'token' AND a.id = COALESCE(?, a.id)
              ORDER BY c.created_at, c.id`,
        args: [tenant, accountId ?? null],
      });
      return rows.map((row) => {
        const tools = readTools(row.tools);
        return {
          id: String(row.id),
          accountId: String(row.account_id),
          accountName: String(row.name),
          tools: tools ?? [],
          label: String(row.label),
          createdAt: readInteger(row.created_at),
          revoked: row.revoked !== 0n || !tools,
        };
      });
    },

    async revoke(actor, id, ownerId) {
      if (!ONE_SHORT_LINE.test(id)) return false;
      const [row] = await state.read({
        sql: "SELECT account_id FROM weir.credentials WHERE id = ? AND tenant_id = ? AND kind = 'token'",
        args: [id, tenant],
      });
      if (!row || (ownerId !== undefined && row.account_id !== ownerId)) return false;
      const accountId = String(row.account_id);
      await changeAccount(parts, { actor, accountId, permitted }, async ({ run, audit }) => {
        const { changes } = await run({
          sql: "UPDATE weir.credentials SET revoked = 1 WHERE id = ? AND revoked = 0",
          args: [id],
        });
        if (changes === 0) return;
        const detail = { account_id: accountId };
        await audit({ subjectKind: "token", subjectId: id, action: "revoke", detail });
      });
      return true;
    },
  };
}
