import type { Review } from "../config/tables.ts";
import { ConfigError } from "../errors.ts";
import { didYouMean, nearestName } from "../values/nearest-name.ts";
import { foldName } from "../values/text.ts";
import type { Relationship } from "./catalog.ts";

/**
 * The joins that `references` declares. One whose target is excluded, or whose table is left out,
 * is dropped, so that hiding a table takes a single edit.
 */
export function reviewedRelationships({ tables, exclude }: Review): Relationship[] {
  // Names may hold dots, so a reference is looked up whole rather than split.
  const targets = new Map<string, { table: string; column: string }>();
  const excludedColumns = new Set<string>();
  for (const [table, { columns, exclude: hidden = {} }] of Object.entries(tables)) {
    for (const column of Object.keys(columns)) {
      targets.set(foldName(`${table}.${column}`), { table, column });
    }
    for (const column of Object.keys(hidden)) excludedColumns.add(foldName(`${table}.${column}`));
  }
  const isExcluded = (reference: string) =>
    excludedColumns.has(reference) ||
    Object.keys(exclude).some((label) => `.${foldName(label)}`.endsWith(`.${tableOf(reference)}`));
  const isLeftOut = (reference: string) =>
    reference.includes(".") &&
    !Object.hasOwn(tables, tableOf(reference)) &&
    !nearestName(tableOf(reference), Object.keys(tables));

  const relationships: Relationship[] = [];
  for (const [table, { columns }] of Object.entries(tables)) {
    for (const [column, { references }] of Object.entries(columns)) {
      if (!references) continue;
      const target = targets.get(foldName(references));
      if (target) {
        relationships.push({
          table,
          column,
          referenced_table: target.table,
          referenced_column: target.column,
          description: `Join ${table}.${column} to ${target.table}.${target.column}.`,
        });
      } else if (!isExcluded(foldName(references)) && !isLeftOut(references)) {
        const known = [...targets.values()].map((known) => `${known.table}.${known.column}`);
        const advice = didYouMean(references, known) ?? "Write table.column, or remove it.";
        throw new ConfigError(
          ["tables", table, "columns", column, "references"],
          `${references} is not a published column. ${advice}`,
        );
      }
    }
  }
  return relationships;
}

function tableOf(reference: string): string {
  return reference.slice(0, reference.lastIndexOf("."));
}
