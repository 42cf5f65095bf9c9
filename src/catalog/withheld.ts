import { sourceLabel } from "./source-label.ts";
import type { SourceName } from "./source-schema.ts";

/** The tables and columns of a source that are not published, each with its first reason. */
export class Withheld {
  readonly #tables = new Map<string, string>();
  readonly #columns = new Map<string, Map<string, string>>();

  addTable(table: SourceName, reason: string | undefined): void {
    if (reason !== undefined && this.table(table) === undefined) {
      this.#tables.set(sourceLabel(table), reason);
    }
  }

  addColumn(table: SourceName, column: string, reason: string | undefined): void {
    if (reason === undefined || this.columns(table).has(column)) return;
    const columns = this.#columns.get(sourceLabel(table)) ?? new Map<string, string>();
    this.#columns.set(sourceLabel(table), columns.set(column, reason));
  }

  /** Why the whole table is withheld, if it is. */
  table(table: SourceName): string | undefined {
    return this.#tables.get(sourceLabel(table));
  }

  columns(table: SourceName): ReadonlyMap<string, string> {
    return this.#columns.get(sourceLabel(table)) ?? new Map();
  }
}
