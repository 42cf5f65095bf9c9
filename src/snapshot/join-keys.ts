import { quoteName } from "../values/text.ts";
import type { SqlValue } from "../values/typed-value.ts";
import { decodeCell, safeCell } from "./cells.ts";
import type { Connection } from "./connection.ts";
import { combine, type RowFilter, renderFilter } from "./row-filter.ts";
import { qualified, type Snapshot } from "./snapshot.ts";

const LONGEST_KEY_BYTES = 256;

/** A column's distinct values among the rows that `filter` keeps, unless over `most` or too odd to push. */
export function joinKeys(
  connection: Connection,
  snapshot: Snapshot,
  filter: RowFilter,
  column: string,
  most: number,
): SqlValue[] | undefined {
  const bindings: SqlValue[] = [];
  const keyed = combine("and", [filter, { kind: "not_null", column }]);
  const sql = `
    SELECT iif(octet_length(k) <= ${LONGEST_KEY_BYTES}, ${safeCell("k")}, NULL) FROM (
      SELECT DISTINCT ${quoteName(column)} AS k FROM ${qualified(snapshot.name)}
      WHERE ${renderFilter(keyed, quoteName, bindings)} LIMIT ${Number.isFinite(most) ? most + 1 : -1}
    )`;
  const rows = connection.prepare(sql).rows(bindings);
  if (rows.length > most) return undefined;
  const keys = rows.map(([cell]) => decodeCell(cell) ?? null);
  return keys.includes(null) ? undefined : keys;
}
