import type { CatalogTable } from "../catalog/catalog.ts";
import { nearestName } from "../values/nearest-name.ts";
import { foldName, quoteName } from "../values/text.ts";

// These hints see only what is published, so a hidden name gets the same one as a missing name.

const LOOK_IT_UP = 'data__catalog with {"schema": "admin_sql"} lists what is published.';

/** A published name as it must be written in SQL. */
export function spelled(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : quoteName(name);
}

export function unknownTableHint(name: string, tables: readonly CatalogTable[]): string {
  const nearest = nearestName(
    name,
    tables.map((table) => table.name),
  );
  return `No such table. ${nearest ? `Did you mean ${spelled(nearest)}?` : LOOK_IT_UP}`;
}

/** `tables` are those in which to look for what was meant, the likeliest first. */
export function unknownColumnHint(name: string, tables: readonly CatalogTable[]): string {
  const nearest = nearestName(
    name,
    tables.flatMap((table) => table.columns.map((column) => column.name)),
  );
  const owner = tables.find((table) => table.columns.some((column) => column.name === nearest));
  if (nearest === undefined || !owner) return `No such column. ${LOOK_IT_UP}`;
  return foldName(nearest) === foldName(name)
    ? `No such column here. ${spelled(nearest)} is in ${spelled(owner.name)}: check the table's alias, and that any subquery or CTE in between selects it.`
    : `No such column. Did you mean ${spelled(nearest)}, in ${spelled(owner.name)}?`;
}
