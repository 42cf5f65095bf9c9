import type { StateValue } from "../state/state-store.ts";
import type { Authority } from "./authority.ts";

/** True while account `a` and its credential `c` are usable. Its one argument is the time. */
export const CREDENTIAL_CURRENT =
  "a.disabled = 0 AND c.revoked = 0 AND (c.expires_at IS NULL OR c.expires_at > ?)";

/**
 * The `FROM` and `WHERE` of a query that has a row only while an authority still stands. The account
 * comes first because rows are locked in this order, and every change locks its account first.
 */
export const STILL_AUTHORISED = `
  FROM weir.accounts a, weir.credentials c, weir.grants g
  WHERE a.id = ? AND a.role = ? AND c.id = ? AND ${CREDENTIAL_CURRENT}
    AND g.tenant_id = ? AND g.subject_id = a.id
    AND g.revoked = 0 AND g.expires_at > ? AND g.scope_revision <= ?`;

export function stillAuthorisedArgs(authority: Authority, now: bigint): StateValue[] {
  const { principal, credential, grant } = authority;
  const { subjectId, kind, tenantId } = principal;
  return [subjectId, kind, credential.id, now, tenantId, now, grant?.revision ?? null];
}
