import { useState } from "preact/hooks";
import type { Token } from "../api/tokens.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Empty } from "../ui/empty.tsx";
import { formatTime } from "../ui/format.ts";
import { type Column, Table } from "../ui/table.tsx";

interface Props {
  readonly tokens: readonly Token[];
  readonly onRevoke: (id: string) => void;
}

export function TokenList({ tokens, onRevoke }: Props) {
  const columns: Column<Token>[] = [
    {
      heading: "Label",
      kind: "prose",
      cell: ({ label }) => label || <span class="muted">No label</span>,
    },
    { heading: "Tools", kind: "prose", cell: ({ tools }) => tools.join(", ") || "All" },
    { heading: "Created", cell: (token) => formatTime(token.created_at) },
    {
      heading: "State",
      kind: "number",
      cell: ({ id, revoked }) =>
        revoked ? <Badge>Revoked</Badge> : <RevokeButton onRevoke={() => onRevoke(id)} />,
    },
  ];
  const newestFirst = tokens.toSorted((a, b) => b.created_at.localeCompare(a.created_at));
  return (
    <Card title="Your tokens">
      {tokens.length > 0 ? (
        <Table label="Tokens" columns={columns} rows={newestFirst} keyOf={({ id }) => id} />
      ) : (
        <Empty title="You have no tokens">Create one to connect an agent.</Empty>
      )}
    </Card>
  );
}

/** Revoking cannot be undone, so it asks first. A double click only opens and closes the question. */
function RevokeButton({ onRevoke }: { onRevoke: () => void }) {
  const [asking, setAsking] = useState(false);
  return (
    <span class="row">
      {asking ? (
        <button type="button" class="danger" onClick={onRevoke}>
          Revoke for good
        </button>
      ) : (
        <Badge tone="good">Active</Badge>
      )}
      <button key="ask" type="button" onClick={() => setAsking(!asking)}>
        {asking ? "Keep it" : "Revoke"}
      </button>
    </span>
  );
}
