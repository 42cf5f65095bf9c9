import { NS_PER_HOUR, NS_PER_SECOND } from "../clock.ts";
import { randomId } from "../random-id.ts";
import type { Statement } from "../state/state-store.ts";
import type { AccessParts } from "./access-parts.ts";
import { accountKey } from "./account-name.ts";
import { MAX_PASSWORD_LENGTH } from "./accounts.ts";
import type { Authority } from "./authority.ts";
import { type Origin, payForGuess, throttleLock } from "./login-throttle.ts";
import { digest } from "./secrets.ts";
import { signSession } from "./session-jwt.ts";

const LOGIN_LIFETIME = 12n * NS_PER_HOUR;
/** Bounds the memory and the hashing that strangers can ask of one instance. */
const MAX_PENDING_LOGINS = 32;

export interface LoginRequest extends Origin {
  readonly email: string;
  readonly password: string;
}

export type LoginResult =
  /** `token` is the session JWT, and `expiresAt` is in Unix nanoseconds. */
  | { readonly kind: "ok"; readonly token: string; readonly expiresAt: bigint }
  | { readonly kind: "refused" }
  | { readonly kind: "throttled"; readonly retryAfterSeconds: number };

export interface Logins {
  /** False without a signing key. */
  readonly available: boolean;
  /** An unknown or disabled account is refused just as a wrong password is, and as slowly. */
  open(request: LoginRequest): Promise<LoginResult>;
  /** Signs out, on every instance. It leaves a personal token alone. */
  close(authority: Authority): Promise<void>;
}

export function createLogins(parts: AccessParts): Logins {
  const { state, tenant, clock, passwords, signingKey, log } = parts;
  let pending = 0;

  async function attempt(request: LoginRequest, key: string): Promise<LoginResult> {
    const name = accountKey(request.email);
    const guess = await payForGuess(parts, name, request);
    if (!guess.allowed) return { kind: "throttled", retryAfterSeconds: guess.retryAfterSeconds };

    const [account] = await state.read({
      sql: `SELECT id, password_hash FROM weir.accounts
            WHERE tenant_id = ? AND name_key = ? AND disabled = 0`,
      args: [tenant, name],
    });
    const hash = account?.password_hash?.toString();
    const matches = await passwords.verify(request.password, hash);
    if (!matches || !account || !hash) return { kind: "refused" };
    return begin(String(account.id), hash, key, guess.refund());
  }

  async function begin(accountId: string, passwordHash: string, key: string, refund: Statement[]) {
    const loginId = randomId();
    const issuedAt = clock.now();
    const expiresAt = ((issuedAt + LOGIN_LIFETIME) / NS_PER_SECOND) * NS_PER_SECOND;
    const token = await signSession({ loginId, accountId, tenant, issuedAt, expiresAt }, key);
    // The JWT's hash is stored, so even the signing key cannot make a login without the password.
    const tokenHash = await digest(token);
    return state.transaction(
      async (session): Promise<LoginResult> => {
        // The password may have changed while it was being checked.
        const { rows } = await session.run({
          sql: `SELECT 1 FROM weir.accounts
                WHERE id = ? AND password_hash = ? AND disabled = 0 FOR UPDATE`,
          args: [accountId, passwordHash],
        });
        if (rows.length === 0) return { kind: "refused" };
        await session.run({
          sql: "DELETE FROM weir.credentials WHERE account_id = ? AND kind = 'login' AND expires_at <= ?",
          args: [accountId, issuedAt],
        });
        await session.run({
          sql: `INSERT INTO weir.credentials (
                  id, tenant_id, account_id, kind, token_hash, tools, created_at, expires_at)
                VALUES (?, ?, ?, 'login', ?, '[]', ?, ?)`,
          args: [loginId, tenant, accountId, tokenHash, issuedAt, expiresAt],
        });
        for (const statement of refund) await session.run(statement);
        return { kind: "ok", token, expiresAt };
      },
      { lock: throttleLock(tenant) },
    );
  }

  return {
    available: Boolean(signingKey),

    async open(request) {
      if (!signingKey || request.password.length > MAX_PASSWORD_LENGTH) return { kind: "refused" };
      if (pending >= MAX_PENDING_LOGINS) return { kind: "throttled", retryAfterSeconds: 1 };
      pending++;
      try {
        const result = await attempt(request, signingKey);
        log?.({
          level: result.kind === "ok" ? "info" : "warn",
          event: "login",
          outcome: result.kind,
        });
        return result;
      } finally {
        pending--;
      }
    },

    async close({ credential }) {
      // One row and no other lock, so this needs no turn on the account.
      const sql = "DELETE FROM weir.credentials WHERE id = ? AND kind = 'login'";
      await state.write([{ sql, args: [credential.id] }]);
    },
  };
}
