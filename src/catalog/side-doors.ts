import { sourceLabel } from "./source-label.ts";
import type { Dependency, SourceColumn, SourceTable } from "./source-schema.ts";
import type { Withheld } from "./withheld.ts";

const UNTRACEABLE = "What it reads cannot be traced, so it could reveal something excluded.";

/**
 * Also withholds what cannot be used, and every view and generated column that reads something
 * withheld, however indirectly. A view goes whole: even its choice of rows can reveal a secret.
 * One that calls a user's function goes too, unless there is `nothingToHide` from it.
 */
export function closeSideDoors(
  schema: readonly SourceTable[],
  withheld: Withheld,
  nothingToHide = false,
): void {
  const known = new Set(schema.map(sourceLabel));
  const readers = new Map<string, Set<SourceTable>>();
  for (const table of schema) {
    for (const dependency of table.reads === "untraceable" ? [] : (table.reads ?? [])) {
      const label = sourceLabel(dependency.table);
      readers.set(label, (readers.get(label) ?? new Set()).add(table));
    }
  }

  function hiddenPart({ table, column }: Dependency): string | undefined {
    const label = sourceLabel(table);
    if (!known.has(label) || withheld.table(table) !== undefined) return label;
    const hidden = withheld.columns(table);
    const found = column === undefined ? [...hidden.keys()][0] : column;
    return typeof found === "string" && hidden.has(found) ? `${label}.${found}` : undefined;
  }

  function whyClosed({ reads, callsRoutines }: SourceTable): string | undefined {
    if (reads === "untraceable" || (callsRoutines && !nothingToHide)) return UNTRACEABLE;
    return readsExcluded(reads?.map(hiddenPart).find((part) => part !== undefined));
  }

  for (const table of schema) {
    withheld.addTable(table, table.unusable);
    closeColumns(table, withheld, nothingToHide);
  }
  // A set is iterated live, so a view is judged again whenever something that it reads is closed.
  const pending = new Set(schema);
  for (const table of pending) {
    pending.delete(table);
    if (withheld.table(table) !== undefined) continue;
    const isEmpty = table.columns.every(({ name }) => withheld.columns(table).has(name));
    const reason = whyClosed(table) ?? (isEmpty ? "It has no column to publish." : undefined);
    if (reason === undefined) continue;
    withheld.addTable(table, reason);
    for (const reader of readers.get(sourceLabel(table)) ?? []) pending.add(reader);
  }
}

function closeColumns(table: SourceTable, withheld: Withheld, nothingToHide: boolean): void {
  function whyClosed({ reads, callsRoutines, unusable }: SourceColumn): string | undefined {
    const hidden = withheld.columns(table);
    if (unusable !== undefined) return unusable;
    if (reads === "untraceable" || (callsRoutines && !nothingToHide)) return UNTRACEABLE;
    return readsExcluded(reads?.find((name) => hidden.has(name)));
  }

  // A generated column may read another that is declared after it.
  let before: number;
  do {
    before = withheld.columns(table).size;
    for (const column of table.columns) withheld.addColumn(table, column.name, whyClosed(column));
  } while (withheld.columns(table).size > before);
}

function readsExcluded(part: string | undefined): string | undefined {
  return part === undefined ? undefined : `It reads ${part}, which is not published.`;
}
