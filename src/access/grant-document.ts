import { toRfc3339 } from "../clock.ts";
import type { Grant, Principal } from "./authority.ts";

/** A grant as the grant API and `weir grant show` give it. */
export function grantDocument(principal: Principal, grant: Grant, policyEpoch: bigint) {
  return {
    principal: {
      tenant_id: principal.tenantId,
      subject_id: principal.subjectId,
      kind: principal.kind,
      application_id: principal.applicationId,
    },
    revision: String(grant.revision),
    policy_epoch: String(policyEpoch),
    scope: grant.scope,
    expires_at: toRfc3339(grant.expiresAt),
    revoked: grant.revoked,
  };
}
