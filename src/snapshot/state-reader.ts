import type { CatalogTable } from "../catalog/catalog.ts";
import { keepTests, type RowTest } from "./row-filter.ts";
import { RowWriter } from "./row-writer.ts";
import type { LiveTable, SourceReader } from "./source-reader.ts";
import type { StateTables } from "./state-rows.ts";

/** The evidence and audit tables as a second source, whose rows the server sends. */
export function stateReader(open: StateTables): SourceReader {
  return {
    stamp: async () => undefined,
    async begin(tables, { signal }) {
      const names = tables.map(({ name }) => name);
      const view = await open(names, signal);
      return {
        stamp: undefined,
        describe,
        pushable: (table, filter) =>
          keepTests(filter, (test) => meansTheSameEverywhere(table, test)),
        async copy(request) {
          const { table, columns, filter, budget } = request;
          const writer = new RowWriter(request);
          const wanted = { table: table.name, columns, filter, maxRows: budget.rows + 1 };
          for await (const batch of view.rows(wanted)) {
            for (const row of batch) {
              for (const value of row) writer.cell(value);
              writer.endRow();
            }
          }
          return writer.finish();
        },
        end: () => view.end(),
      };
    },
    close: async () => {},
  };
}

function describe({ columns }: CatalogTable): LiveTable {
  return {
    columns: new Map(
      columns.map(({ name, type }) => [name, { affinity: type, collation: "BINARY" }]),
    ),
    indexes: [],
    retainable: false,
  };
}

/** Whether SQLite and PostgreSQL, under any collation, would agree on a test. */
function meansTheSameEverywhere(table: CatalogTable, test: RowTest): boolean {
  const type = table.columns.find(({ name }) => name === test.column)?.type;
  if (test.kind === "null" || test.kind === "not_null") return true;
  if (test.kind !== "compare" && test.kind !== "in") return false;
  const operands = test.kind === "in" ? test.operands : [test.operand];
  if (type === "INTEGER") return operands.every((operand) => typeof operand === "bigint");
  const isEquality = test.kind === "in" || test.op === "=" || test.op === "<>";
  return (
    type === "TEXT" &&
    isEquality &&
    operands.every((operand) => typeof operand === "string" && !operand.includes("\0"))
  );
}
