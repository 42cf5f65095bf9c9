import type { SqlResult } from "../../../../src/tools/query-tool.ts";
import type { TypedValue } from "../../../../src/values/typed-value.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Empty } from "../ui/empty.tsx";
import { Facts } from "../ui/facts.tsx";
import { formatBytes, formatCount, formatDuration } from "../ui/format.ts";
import { type Column, Table } from "../ui/table.tsx";
import { cellText } from "./cell-text.ts";
import { toCsv } from "./csv.ts";

type Row = readonly TypedValue[];

export function Result({ result, elapsedMs }: { result: SqlResult; elapsedMs: number }) {
  const { rows, truncated } = result;
  const summary = (
    <span role="status">
      {formatCount(rows.length, "row")} in {formatDuration(elapsedMs)}
      {truncated && (
        <>
          {" "}
          <Badge tone="warning">Truncated</Badge> More rows exist. Raise the row limit, or
          aggregate.
        </>
      )}
    </span>
  );
  const download = (
    <button type="button" onClick={() => downloadCsv(result)}>
      Download CSV
    </button>
  );
  return (
    <Card title="Result" note={summary} actions={download}>
      <div class="result">
        <Table label="Rows" columns={columnsOf(result)} rows={rows} />
        {rows.length === 0 && <Empty title="The query returned no rows" />}
      </div>
      <div class="card-foot">
        <Facts
          of={{
            "Source cost": `${formatCount(result.source_rows, "row")}, ${formatBytes(result.source_bytes)}`,
            Tables: result.source_tables.join(", ") || "None",
            Profile: result.profile,
            "Query id": <code>{result.query_id}</code>,
          }}
        />
      </div>
    </Card>
  );
}

function columnsOf({ columns, rows }: SqlResult): Column<Row>[] {
  return columns.map(({ name }, index) => {
    const types = new Set(rows.map((row) => row[index]?.type));
    const isNumeric = (types.has("integer") || types.has("real")) && !types.has("text");
    return {
      heading: name,
      kind: isNumeric ? "number" : undefined,
      cell: ({ [index]: cell }) =>
        cell && <span class={`cell ${cell.type}`}>{cellText(cell)}</span>,
    };
  });
}

function downloadCsv(result: SqlResult): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([toCsv(result)], { type: "text/csv;charset=utf-8" }));
  // The file must not pass for the whole answer once it has left this page.
  link.download = `weir-${result.query_id.slice(0, 8)}${result.truncated ? "-truncated" : ""}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}
