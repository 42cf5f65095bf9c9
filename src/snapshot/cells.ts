import type { SqlValue } from "../values/typed-value.ts";

const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * SQL that reads a value of unknown origin safely. The driver aborts on invalid UTF-8 and cuts
 * text at a NUL, so text crosses as a blob, and a blob as hexadecimal text.
 */
export function safeCell(sql: string): string {
  return `CASE typeof(${sql}) WHEN 'text' THEN CAST(${sql} AS BLOB) WHEN 'blob' THEN hex(${sql}) ELSE ${sql} END`;
}

/** Undoes {@link safeCell}. Undefined for text that is not valid UTF-8. */
export function decodeCell(cell: SqlValue | undefined): SqlValue | undefined {
  if (typeof cell === "string") {
    const byteAt = (index: number) => Number.parseInt(cell.slice(index * 2, index * 2 + 2), 16);
    return Uint8Array.from({ length: cell.length / 2 }, (_, index) => byteAt(index));
  }
  if (typeof cell !== "object" || cell === null) return cell;
  try {
    return decoder.decode(cell);
  } catch {
    return undefined;
  }
}
