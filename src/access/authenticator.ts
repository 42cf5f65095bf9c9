import { LRUCache } from "lru-cache";
import type { AccessParts } from "./access-parts.ts";
import type { Authority } from "./authority.ts";
import { FIRST_POLICY_EPOCH } from "./configuration-history.ts";
import { digest } from "./secrets.ts";
import { isSignedSession } from "./session-jwt.ts";
import { CREDENTIAL_CURRENT } from "./still-authorised.ts";
import { principalOf, readGrant, readRole, readTools } from "./stored-rows.ts";
import { TOKEN_PREFIX } from "./tokens.ts";

const MAX_CREDENTIAL_LENGTH = 4096;

const READ_AUTHORITY = `
  SELECT c.id, c.tools, c.account_id, a.name, a.role,
         g.revision, g.scope, g.expires_at, g.revoked, t.policy_epoch
  FROM weir.credentials c
  JOIN weir.accounts a ON a.id = c.account_id
  LEFT JOIN weir.grants g ON g.tenant_id = c.tenant_id AND g.subject_id = a.id
  LEFT JOIN weir.tenants t ON t.tenant_id = c.tenant_id
  WHERE c.token_hash = ? AND c.tenant_id = ? AND ${CREDENTIAL_CURRENT}`;

/** Resolves a session JWT or a personal token to its authority as it stands now, in one read. */
export function createAuthenticator({ state, tenant, clock, signingKey }: AccessParts) {
  // Only the hashing and the signature check are remembered. Authority is read on every request.
  const hashes = new LRUCache<string, string>({ max: 1000 });

  async function hashOf(credential: string, kind: "token" | "login") {
    if (credential.length > MAX_CREDENTIAL_LENGTH) return undefined;
    if (kind === "token") return digest(credential);
    const signed =
      signingKey && (await isSignedSession(credential, signingKey, tenant, clock.now()));
    return signed ? digest(credential) : undefined;
  }

  return async (credential: string): Promise<Authority | undefined> => {
    if (typeof credential !== "string") return undefined;
    const kind = credential.startsWith(TOKEN_PREFIX) ? "token" : "login";
    const hash = hashes.get(credential) ?? (await hashOf(credential, kind));
    if (!hash) return undefined;

    const [row] = await state.read({ sql: READ_AUTHORITY, args: [hash, tenant, clock.now()] });
    const role = readRole(row?.role);
    const tools = readTools(row?.tools);
    if (!row || !role || !tools) return undefined;
    hashes.set(credential, hash);
    return {
      principal: principalOf(tenant, { id: String(row.account_id), name: String(row.name), role }),
      credential: { kind, id: String(row.id), tools },
      grant: readGrant(row),
      policyEpoch: typeof row.policy_epoch === "bigint" ? row.policy_epoch : FIRST_POLICY_EPOCH,
    };
  };
}
