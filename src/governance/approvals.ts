import type { Authority } from "../access/authority.ts";
import { isId } from "../random-id.ts";
import { byteLength } from "../values/text.ts";
import type { Approval, ApprovalRecords, DecisionResult } from "./approval-records.ts";
import type { GovernedCall } from "./governance.ts";
import type { WaitingRoom } from "./waiting-room.ts";

export interface ListedApproval extends Approval {
  /** The call's arguments. Only an administrator's login sees them, and only where it waits. */
  readonly request?: GovernedCall["arguments"];
  /** The tables that it reads, shown along with `request`. */
  readonly tables?: readonly string[];
}

export interface Decision {
  readonly decision: "approve" | "deny";
  /**
   * Only its size is kept. It may quote any part of the SQL or the result, and an instance where
   * the call is not waiting could not tell which.
   */
  readonly justification?: string | undefined;
}

/** Approvals as people see and decide them. Each `authority` must be verified for this request. */
export interface Approvals {
  readonly configured: boolean;
  /** Pending first. A service account sees only its own. */
  list(authority: Authority): Promise<ListedApproval[]>;
  /** As `list`, but never with a request, whoever asks. */
  listMetadata(authority: Authority): Promise<Approval[]>;
  decide(authority: Authority, id: string, decision: Decision): Promise<DecisionResult>;
}

export function createApprovals(
  records: ApprovalRecords,
  room: WaitingRoom,
  configured: boolean,
): Approvals {
  const listMetadata = ({ principal }: Authority) =>
    records.list(principal.kind === "service" ? principal.subjectId : undefined);

  function withRequest(approval: Approval): ListedApproval {
    const call = approval.state === "pending" ? room.callOf(approval.id) : undefined;
    return call ? { ...approval, request: call.arguments, tables: call.tables } : approval;
  }

  return {
    configured,
    listMetadata,
    async list(authority) {
      const approvals = await listMetadata(authority);
      return isApprover(authority) ? approvals.map(withRequest) : approvals;
    },
    async decide(authority, id, { decision, justification }) {
      if (!isApprover(authority)) return { kind: "denied" };
      if (!isId(id)) return { kind: "not_found" };
      const verdict = decision === "approve" ? "approved" : "denied";
      const bytes = justification === undefined ? undefined : byteLength(justification);
      const result = await records.decide(id, verdict, authority, bytes);
      if (result.kind === "ok") room.wake(id, verdict);
      return result;
    },
  };
}

/** An agent holds a token, so a token that could approve would let it approve its own calls. */
function isApprover({ principal, credential }: Authority): boolean {
  return principal.kind === "admin" && credential.kind === "login";
}
