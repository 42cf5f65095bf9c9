import { quoteName } from "../values/text.ts";
import type { Connection } from "./connection.ts";
import type { LoadedTable } from "./loading.ts";
import { qualified } from "./snapshot.ts";

/**
 * Runs `work` with the columns that a source's view computes behaving as they do there. They have
 * no affinity, so `year + 1` equals a TEXT column's `'2026'`, while every column of a table has
 * one. A temporary view hides such a snapshot, and takes the affinity away with a unary plus.
 */
export function withComputedColumns<T>(
  compute: Connection,
  tables: readonly LoadedTable[],
  work: () => T,
): T {
  const needs = tables
    .map(({ need }) => need)
    .filter(({ columns, live }) => columns.some((column) => live.columns.get(column)?.computed));
  for (const { name, table, live } of needs) {
    const list = table.columns.map((column) => {
      const quoted = quoteName(column.name);
      return live.columns.get(column.name)?.computed ? `+${quoted} AS ${quoted}` : quoted;
    });
    compute.exec(
      `CREATE TEMP VIEW ${quoteName(name)} AS SELECT ${list.join(", ")} FROM ${qualified(name)}`,
    );
  }
  try {
    return work();
  } finally {
    for (const { name } of needs) compute.exec(`DROP VIEW temp.${quoteName(name)}`);
  }
}
