import type { Dataset } from "../api/catalog.ts";
import { Facts } from "../ui/facts.tsx";
import { formatCount } from "../ui/format.ts";
import { type Column, Table } from "../ui/table.tsx";
import { Entry, TypeAndUnit } from "./entry.tsx";

type DatasetField = Dataset["measures"][number];

const COLUMNS: readonly Column<DatasetField>[] = [
  { heading: "Field", cell: ({ name }) => <code>{name}</code> },
  {
    heading: "Kind",
    cell: ({ aggregate }) => (aggregate ? `Measure (${aggregate})` : "Dimension"),
  },
  { heading: "Type", cell: ({ type, unit }) => <TypeAndUnit type={type} unit={unit} /> },
  { heading: "Description", kind: "prose", cell: ({ description }) => description },
];

export function DatasetEntry({ dataset }: { dataset: Dataset }) {
  const { name, description, profile } = dataset;
  const fields = [...dataset.dimensions, ...dataset.measures];
  const rows = dataset.row_restricted ? "Limited by your grant's row policy" : "All";
  return (
    <Entry name={name} description={description} size={formatCount(fields.length, "field")}>
      <Table label={`Fields of ${name}`} columns={COLUMNS} rows={fields} />
      <Facts of={{ Rows: rows, Profile: profile }} />
    </Entry>
  );
}
