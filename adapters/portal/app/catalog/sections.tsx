import type { ComponentChildren } from "preact";
import type { Exclusion, Relationship } from "../../../../src/catalog/catalog.ts";
import type { Catalog, Report, Schema } from "../api/catalog.ts";
import { Empty } from "../ui/empty.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { DatasetEntry } from "./dataset-entry.tsx";
import { Paged } from "./paged.tsx";
import { type Searchable, searcher } from "./search.ts";
import { TableEntry } from "./table-entry.tsx";

export interface Section {
  readonly title: string;
  show(search: string): ComponentChildren;
}

interface Listing<Entry> extends Searchable<Entry> {
  readonly title: string;
  /** Why there may be no entries at all. */
  readonly whenEmpty: string;
  readonly list: (entries: readonly Entry[]) => ComponentChildren;
}

const RELATIONSHIP_COLUMNS: readonly Column<Relationship>[] = [
  { heading: "Column", cell: (each) => <code>{`${each.table}.${each.column}`}</code> },
  {
    heading: "References",
    cell: (each) => <code>{`${each.referenced_table}.${each.referenced_column}`}</code>,
  },
  { heading: "Description", kind: "prose", cell: ({ description }) => description },
];

const EXCLUSION_COLUMNS: readonly Column<Exclusion>[] = [
  { heading: "Table", cell: ({ table }) => <code>{table}</code> },
  { heading: "Column", cell: ({ column }) => (column ? <code>{column}</code> : "The whole table") },
  { heading: "Reason", kind: "prose", cell: ({ reason }) => reason },
];

const REPORT_COLUMNS: readonly Column<Report>[] = [
  { heading: "Report", cell: ({ name }) => <code>{name}</code> },
  { heading: "Description", kind: "prose", cell: ({ description }) => description },
  { heading: "Dataset", cell: ({ dataset }) => <code>{dataset}</code> },
  { heading: "Columns", kind: "prose", cell: ({ columns }) => columns.join(", ") },
];

const wording = (each: { name: string; description?: string }) => [each.name, each.description];

/** The parts of the catalog that this caller has. */
export function sectionsOf({ schema, datasets, reports }: Catalog): Section[] {
  return [
    ...(schema ? schemaSections(schema) : []),
    section({
      title: "Datasets",
      whenEmpty: "A dataset appears here once weir.yaml defines it and your grant includes it.",
      entries: datasets,
      nameOf: ({ name }) => name,
      textsOf: (dataset) => [dataset, ...dataset.dimensions, ...dataset.measures].flatMap(wording),
      list: (page) => page.map((dataset) => <DatasetEntry key={dataset.name} dataset={dataset} />),
    }),
    section({
      title: "Reports",
      whenEmpty:
        "A report appears here once weir.yaml defines it and your grant covers its fields.",
      entries: reports,
      nameOf: ({ name }) => name,
      textsOf: (report) => [report.description, report.dataset, ...report.columns],
      list: (page) => <Table label="Reports" columns={REPORT_COLUMNS} rows={page} />,
    }),
  ];
}

function schemaSections(schema: Schema): Section[] {
  return [
    section({
      title: "Tables",
      whenEmpty: "List tables in weir.yaml to publish them.",
      entries: schema.tables,
      nameOf: ({ name }) => name,
      textsOf: (table) => [table.domain, ...[table, ...table.columns].flatMap(wording)],
      list: (page) =>
        page.map((table) => <TableEntry key={table.name} table={table} schema={schema} />),
    }),
    section({
      title: "Relationships",
      whenEmpty: "Foreign keys between published tables appear here.",
      entries: schema.relationships,
      nameOf: ({ table }) => table,
      textsOf: (each) => [
        each.column,
        each.referenced_table,
        each.referenced_column,
        each.description,
      ],
      list: (page) => <Table label="Relationships" columns={RELATIONSHIP_COLUMNS} rows={page} />,
    }),
    section({
      title: "Exclusions",
      whenEmpty: "Tables and columns that weir.yaml excludes appear here, with the reason.",
      entries: schema.exclusions,
      nameOf: ({ table }) => table,
      textsOf: ({ column, reason }) => [column, reason],
      list: (page) => <Table label="Exclusions" columns={EXCLUSION_COLUMNS} rows={page} />,
    }),
  ];
}

function section<Entry>({ title, whenEmpty, list, ...searchable }: Listing<Entry>): Section {
  const find = searcher(searchable);
  const none = `No ${title.toLowerCase()}`;
  return {
    title,
    show(search) {
      if (searchable.entries.length === 0) return <Empty title={none}>{whenEmpty}</Empty>;
      const found = find(search);
      if (found.length === 0)
        return <Empty title={`${none} match`}>Try fewer or shorter words.</Empty>;
      return (
        <Paged key={`${title} ${search}`} entries={found}>
          {list}
        </Paged>
      );
    },
  };
}
