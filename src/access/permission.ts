import { WeirError } from "../errors.ts";
import type { Authority, Capability, ToolName } from "./authority.ts";

export function credentialAllows({ credential }: Authority, tool: ToolName): boolean {
  return credential.tools.length === 0 || credential.tools.includes(tool);
}

/** Whether a current grant gives the caller this capability. */
export function holds(authority: Authority, capability: Capability, now: bigint): boolean {
  return whyNotHeld(authority, capability, now) === undefined;
}

export function requireCapability(authority: Authority, capability: Capability, now: bigint): void {
  const hint = whyNotHeld(authority, capability, now);
  if (hint) throw new WeirError("access_denied", { hint });
}

function whyNotHeld({ principal, grant }: Authority, capability: Capability, now: bigint) {
  if (capability === "admin_sql" && principal.kind !== "admin") {
    return "SQL is for administrators only. Call data__catalog with {} to see your datasets and reports.";
  }
  if (!grant) return "This account has no grant. An operator can issue one with `weir grant set`.";
  if (grant.revoked) {
    return "This account's grant is revoked. An operator can issue a new one with `weir grant set --replace`.";
  }
  if (grant.expiresAt <= now) {
    return "This account's grant has expired. An operator can extend it with `weir grant renew`.";
  }
  if (!grant.scope.capabilities.includes(capability)) {
    return `This account's grant lacks the ${capability} capability.`;
  }
  return undefined;
}
