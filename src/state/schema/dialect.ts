import type { Dialect } from "../state-store.ts";

/** The type of a primary key that the store numbers itself, never using a number twice. */
export function identityColumn(dialect: Dialect): string {
  return dialect === "sqlite"
    ? "INTEGER PRIMARY KEY AUTOINCREMENT"
    : "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY";
}

/** Follows a table's definition, to keep its rows in its primary key's tree: one write, not two. */
export function clusteredByKey(dialect: Dialect): string {
  return dialect === "sqlite" ? "WITHOUT ROWID" : "";
}
