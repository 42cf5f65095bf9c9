import type { Statement, StateRow, StateValue } from "./state-store.ts";

/** Well inside what either store accepts in one statement. */
const MAX_ARGUMENTS = 10_000;

/** Multi-row inserts of rows that all have the same columns. None for no rows. */
export function insertRows(table: string, rows: readonly StateRow[], suffix = ""): Statement[] {
  const columns = Object.keys(rows[0] ?? {});
  const tuple = `(${placeholders(columns.length)})`;
  const rowsEach = Math.floor(MAX_ARGUMENTS / columns.length);
  const statements: Statement[] = [];
  for (let start = 0; start < rows.length; start += rowsEach) {
    const slice = rows.slice(start, start + rowsEach);
    const args: StateValue[] = [];
    for (const row of slice) for (const column of columns) args.push(row[column] ?? null);
    const values = slice.map(() => tuple).join(", ");
    statements.push({
      sql: `INSERT INTO ${table} (${columns.join(", ")}) VALUES ${values} ${suffix}`,
      args,
    });
  }
  return statements;
}

/** The suffix with which an insert overwrites `columns` of the row that has its key. */
export function overwriting(key: readonly string[], columns: readonly string[]): string {
  const changes = columns.map((column) => `${column} = excluded.${column}`);
  return `ON CONFLICT (${key.join(", ")}) DO UPDATE SET ${changes.join(", ")}`;
}

export function placeholders(count: number): string {
  return Array(count).fill("?").join(", ");
}
