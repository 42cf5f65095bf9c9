import { Badge } from "../ui/badge.tsx";
import { Empty } from "../ui/empty.tsx";
import { formatDuration, formatTime, MISSING } from "../ui/format.ts";
import { type Column, Table } from "../ui/table.tsx";
import { toneOf } from "./outcome-groups.ts";
import type { Row } from "./select.ts";

const COLUMNS: readonly Column<Row>[] = [
  { heading: "Received", cell: (row) => formatTime(row.number("received_ms")) },
  { heading: "Caller", kind: "prose", cell: (row) => row.text("subject_name") ?? MISSING },
  { heading: "Mode", cell: (row) => row.text("mode") ?? MISSING },
  { heading: "Outcome", cell: (row) => <Outcome attempt={row} /> },
  { heading: "Duration", kind: "number", cell: (row) => formatDuration(row.number("duration_ms")) },
];

export function RecentAttempts({ attempts }: { attempts: readonly Row[] }) {
  if (attempts.length === 0) return <Empty title="No calls in this period" />;
  return <Table label="Attempts" columns={COLUMNS} rows={attempts} />;
}

function Outcome({ attempt }: { attempt: Row }) {
  const outcome = attempt.text("outcome") ?? MISSING;
  const detail = attempt.text("failure_reason") ?? attempt.text("response_state");
  return (
    <>
      <Badge tone={toneOf(outcome)}>{outcome}</Badge>{" "}
      {detail !== outcome && detail !== "allowed" && <span class="muted">{detail}</span>}
    </>
  );
}
