import type { Decision } from "../../../../src/governance/approvals.ts";
import type { Approval } from "../api/approvals.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Facts } from "../ui/facts.tsx";
import { formatBytes, formatTime } from "../ui/format.ts";
import { OriginalRequest } from "./original-request.tsx";

export interface Verdict extends Pick<Decision, "decision"> {
  readonly id: string;
}

interface Props {
  readonly approval: Approval;
  readonly busy: boolean;
  /** Absent for someone who may only look. */
  readonly onDecide: ((verdict: Verdict) => void) | undefined;
}

export function PendingApproval({ approval, busy, onDecide }: Props) {
  const { id, request, request_bytes: bytes } = approval;

  // The second click of a double click would land on the next request, once it has moved up.
  const deciding = (decision: Verdict["decision"]) => (event: MouseEvent) => {
    if (event.detail < 2) onDecide?.({ id, decision });
  };

  return (
    <Card
      title={approval.requester ?? "Unknown caller"}
      note={`Asked ${formatTime(approval.created_at)}. Expires ${formatTime(approval.expires_at)}.`}
      actions={<Badge tone="warning">Waiting</Badge>}
    >
      <div class="padded stack">
        {request && <OriginalRequest request={request} />}
        <Facts
          of={{
            "Held by": approval.policies.join(", "),
            Held: approval.stage === "response" ? "After running" : "Before running",
            Tool: `${approval.tool} (${approval.mode})`,
            Profile: approval.profile,
            Tables: approval.tables?.join(", ") || approval.table_count,
            Parameters: approval.parameter_count,
            "Request size": bytes === null ? null : formatBytes(bytes),
            "Result rows": approval.result_rows,
          }}
        />
        {!request && (
          <p class="muted small">
            {onDecide
              ? "The request is not waiting on this instance, so only its metadata is known here."
              : "Only an administrator can read the request and decide it."}
          </p>
        )}
      </div>
      {onDecide && (
        <div class="card-foot row">
          <button type="button" class="primary" aria-disabled={busy} onClick={deciding("approve")}>
            Approve
          </button>
          <button type="button" class="danger" aria-disabled={busy} onClick={deciding("deny")}>
            Deny
          </button>
        </div>
      )}
    </Card>
  );
}
