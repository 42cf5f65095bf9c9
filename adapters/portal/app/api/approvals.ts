import type { Decision, ListedApproval } from "../../../../src/governance/approvals.ts";
import { request } from "./request.ts";

export type Approval = ListedApproval;

const PATH = "/api/v1/approvals";

export async function listApprovals(): Promise<readonly Approval[]> {
  return (await request<{ approvals: Approval[] }>("GET", PATH)).approvals;
}

export function decide(id: string, decision: Decision["decision"]): Promise<Approval> {
  return request("POST", `${PATH}/${encodeURIComponent(id)}`, { decision });
}
