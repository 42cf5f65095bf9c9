const encoder = new TextEncoder();
const NOT_ASCII = /[^\0-\x7f]/;

/** SQLite's names for a table's implicit key, in the order that Weir prefers them. */
export const ROWID_NAMES: readonly string[] = ["rowid", "_rowid_", "oid"];

/** The size of `text` in UTF-8. */
export function byteLength(text: string): number {
  return NOT_ASCII.test(text) ? encoder.encode(text).length : text.length;
}

/** Folds a name as SQLite does when it compares identifiers: ASCII letters only. */
export function foldName(name: string): string {
  return NOT_ASCII.test(name)
    ? name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase())
    : name.toLowerCase();
}

/** An identifier, quoted for SQLite or PostgreSQL. */
export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** A SQLite string literal, for the few places that take no parameter. */
export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}
