import type { Approval } from "../api/approvals.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { formatTime, MISSING } from "../ui/format.ts";
import { type Column, Table } from "../ui/table.tsx";

const TONES: Partial<Record<Approval["state"], Tone>> = { approved: "good", denied: "bad" };

const COLUMNS: readonly Column<Approval>[] = [
  { heading: "State", cell: ({ state }) => <Badge tone={TONES[state]}>{state}</Badge> },
  { heading: "Caller", kind: "prose", cell: ({ requester }) => requester },
  { heading: "Held by", cell: ({ policies }) => policies.join(", ") },
  { heading: "Asked", cell: (approval) => formatTime(approval.created_at) },
];

interface Props {
  readonly approvals: readonly Approval[];
  readonly accountId: string;
}

export function EndedApprovals({ approvals, accountId }: Props) {
  const decider: Column<Approval> = {
    heading: "Decided by",
    cell: ({ decided_by: id }) => (id === accountId ? "You" : <code>{id ?? MISSING}</code>),
  };
  return (
    <Card title="History" note="A request's text is never stored.">
      <Table label="Ended approvals" columns={[...COLUMNS, decider]} rows={approvals} />
    </Card>
  );
}
