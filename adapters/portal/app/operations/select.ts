import { type SqlValue, toTypedValue } from "../../../../src/values/typed-value.ts";
import { RequestError } from "../api/request.ts";
import { runSql } from "../api/tools.ts";

/** A row's cells by column name. Null is a cell that is NULL, or that redaction made unreadable. */
export interface Row {
  number(column: string): number | null;
  text(column: string): string | null;
}

/** Runs a governed statement whose whole result is needed. */
export async function select(sql: string, values: Record<string, SqlValue> = {}): Promise<Row[]> {
  const parameters = Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, toTypedValue(value)]),
  );
  const { columns, rows, truncated } = await runSql({ sql, parameters });
  if (truncated) {
    const advice =
      "This period needs more rows than the default row limit. Choose 7 days, or raise the limit.";
    throw new RequestError("truncated", advice);
  }
  return rows.map((row) => {
    const cellOf = (column: string) => row[columns.findIndex(({ name }) => name === column)];
    return {
      number(column) {
        const cell = cellOf(column);
        return cell?.type === "integer" || cell?.type === "real" ? Number(cell.value) : null;
      },
      text(column) {
        const cell = cellOf(column);
        return cell?.type === "text" ? cell.value : null;
      },
    };
  });
}
