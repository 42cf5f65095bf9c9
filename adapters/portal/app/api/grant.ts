import type { grantDocument } from "../../../../src/access/grant-document.ts";
import { nullOn, request } from "./request.ts";

export type Grant = ReturnType<typeof grantDocument>;

export type SqlStanding = "missing" | "revoked" | "expired" | "disabled" | "enabled";

const PATH = "/api/v1/data-access/admin-sql/grant";

/** The administrator's own grant, or null if there is none. */
export function readGrant(): Promise<Grant | null> {
  return request<Grant>("GET", PATH).catch(nullOn("grant_not_found"));
}

/** Creates the grant, or changes it unless it has changed since it was read. */
export function setSql(grant: Grant | null, enabled: boolean): Promise<Grant> {
  return request("PUT", PATH, { expected_revision: grant?.revision ?? "0", enabled });
}

export function sqlStanding(grant: Grant | null): SqlStanding {
  if (!grant) return "missing";
  if (grant.revoked) return "revoked";
  if (Date.parse(grant.expires_at) <= Date.now()) return "expired";
  return grant.scope.capabilities.includes("admin_sql") ? "enabled" : "disabled";
}
