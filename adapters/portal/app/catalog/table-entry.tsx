import type { Schema, SchemaColumn, SchemaTable } from "../api/catalog.ts";
import { Badge } from "../ui/badge.tsx";
import { Facts } from "../ui/facts.tsx";
import { formatCount } from "../ui/format.ts";
import { type Column, Table } from "../ui/table.tsx";
import { Entry, TypeAndUnit } from "./entry.tsx";

interface Props {
  readonly table: SchemaTable;
  readonly schema: Schema;
}

const COLUMNS: readonly Column<SchemaColumn>[] = [
  {
    heading: "Column",
    cell: (column) => (
      <>
        <code>{column.name}</code> {column.primary_key && <Badge>key</Badge>}
      </>
    ),
  },
  { heading: "Type", cell: (column) => <TypeAndUnit type={column.type} unit={column.unit} /> },
  { heading: "Nullable", cell: ({ nullable }) => (nullable ? "Yes" : "No") },
  { heading: "Description", kind: "prose", cell: ({ description }) => description },
];

export function TableEntry({ table, schema }: Props) {
  const { name, description, columns } = table;
  return (
    <Entry name={name} description={description} size={formatCount(columns.length, "column")}>
      <Table label={`Columns of ${name}`} columns={COLUMNS} rows={columns} />
      <TableFacts table={table} schema={schema} />
    </Entry>
  );
}

function TableFacts({ table: { name, domain, owner }, schema }: Props) {
  const lines = (texts: string[]) => (texts.length > 0 ? texts.map((text) => <p>{text}</p>) : null);
  const outgoing = schema.relationships
    .filter(({ table }) => table === name)
    .map((each) => `${each.column} → ${each.referenced_table}.${each.referenced_column}`);
  const incoming = schema.relationships
    .filter((each) => each.referenced_table === name)
    .map(({ table, column }) => `${table}.${column}`);
  const excluded = schema.exclusions
    .filter(({ table, column }) => table === name && column)
    .map(({ column, reason }) => `${column}: ${reason}`);
  return (
    <Facts
      of={{
        References: lines(outgoing),
        "Referenced by": lines(incoming),
        "Excluded columns": lines(excluded),
        Domain: domain || null,
        Owner: owner || null,
      }}
    />
  );
}
