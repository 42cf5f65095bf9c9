import { useEffect } from "preact/hooks";
import type { Account } from "../api/account.ts";
import { type Approval, decide } from "../api/approvals.ts";
import { Empty } from "../ui/empty.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { useAction } from "../ui/use-action.ts";
import type { Resource } from "../ui/use-resource.ts";
import { EndedApprovals } from "./ended-approvals.tsx";
import { PendingApproval, type Verdict } from "./pending-approval.tsx";

interface Props {
  readonly account: Account;
  readonly approvals: Resource<readonly Approval[]>;
}

export function ApprovalsPage({ account, approvals }: Props) {
  useEffect(() => void approvals.reload(), []);

  const deciding = useAction(async ({ id, decision }: Verdict) => {
    await decide(id, decision).finally(approvals.reload);
  });

  function content(list: readonly Approval[]) {
    const pending = list.filter(({ state }) => state === "pending");
    const ended = list.filter(({ state }) => state !== "pending");
    return (
      <>
        {pending.length === 0 && <NothingWaiting configured={account.approvals_configured} />}
        {pending.map((approval) => (
          <PendingApproval
            key={approval.id}
            approval={approval}
            busy={deciding.busy}
            onDecide={account.role === "admin" ? deciding.run : undefined}
          />
        ))}
        {ended.length > 0 && <EndedApprovals approvals={ended} accountId={account.id} />}
      </>
    );
  }

  return (
    <Page title="Approvals" lead="Calls that a policy holds until an administrator decides.">
      <ErrorNotice error={deciding.error} />
      <Loaded resource={approvals}>{content}</Loaded>
    </Page>
  );
}

function NothingWaiting({ configured }: { configured: boolean }) {
  if (configured)
    return <Empty title="Nothing is waiting">A held call appears here by itself.</Empty>;
  return (
    <Empty title="No policy asks for approval">
      To hold calls, add a policy with <code>action: approve</code> to weir.yaml.
    </Empty>
  );
}
