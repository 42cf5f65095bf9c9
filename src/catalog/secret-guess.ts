import { columnSecret, tableSecret } from "./secret-names.ts";
import { sourceLabel } from "./source-label.ts";
import type { SourceColumn, SourceTable } from "./source-schema.ts";
import type { Withheld } from "./withheld.ts";

/** Withholds what looks like a secret, and each foreign key that holds copies of one. */
export function withholdSecrets(schema: readonly SourceTable[], withheld: Withheld): void {
  for (const table of schema) {
    withheld.addTable(table, table.unusable === undefined ? tableSecret(table.name) : undefined);
    for (const column of table.columns)
      withheld.addColumn(table, column.name, columnSecret(column));
  }

  function whyCopy({ references, type }: SourceColumn): string | undefined {
    if (!references) return undefined;
    const { table, column } = references;
    // In a table of secrets, a key that is not a row number may be the secret itself.
    const isSecretKey = withheld.table(table) !== undefined && type !== "INTEGER";
    return isSecretKey || withheld.columns(table).has(column)
      ? `It holds values of ${sourceLabel(table)}.${column}, which is not published.`
      : undefined;
  }

  // Repeated, since one foreign key may refer to another.
  for (let isChanged = true; isChanged; ) {
    isChanged = false;
    for (const table of schema) {
      for (const column of table.columns) {
        const reason = whyCopy(column);
        if (reason === undefined || withheld.columns(table).has(column.name)) continue;
        withheld.addColumn(table, column.name, reason);
        isChanged = true;
      }
    }
  }
}
