import type { AccessParts } from "./access-parts.ts";
import { type Accounts, createAccounts } from "./accounts.ts";
import { createAuthenticator } from "./authenticator.ts";
import type { Authority } from "./authority.ts";
import { type AuditedConfig, noteConfiguration, readPolicyEpoch } from "./configuration-history.ts";
import { createGrants, type Grants } from "./grants.ts";
import { createLogins, type Logins } from "./logins.ts";
import { createTokens, type Tokens } from "./tokens.ts";

/**
 * Who may do what. An operator's mistake is a `SetupError`, a change that a signed-in account may
 * not make is `access_denied`, and a failure of the store is `state_unavailable`.
 */
export interface Access {
  /** Undefined if the credential is unknown, expired or revoked, or its account is disabled. */
  authenticate(credential: string): Promise<Authority | undefined>;
  /** Audits how the config differs from the last one seen, and moves the policy epoch with it. */
  noteConfiguration(config: AuditedConfig): Promise<void>;
  policyEpoch(): Promise<bigint>;
  readonly logins: Logins;
  readonly accounts: Accounts;
  readonly tokens: Tokens;
  readonly grants: Grants;
}

export function createAccess(parts: AccessParts): Access {
  return {
    authenticate: createAuthenticator(parts),
    noteConfiguration: (config) => noteConfiguration(parts, config),
    policyEpoch: () => readPolicyEpoch(parts),
    logins: createLogins(parts),
    accounts: createAccounts(parts),
    tokens: createTokens(parts),
    grants: createGrants(parts),
  };
}
