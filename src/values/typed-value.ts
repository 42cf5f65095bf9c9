/** A SQLite value in JavaScript: an INTEGER is a `bigint`, and a `number` is always a REAL. */
export type SqlValue = bigint | number | string | Uint8Array | null;

/** A parameter or result cell as it travels in JSON, without loss. */
export type TypedValue =
  | { readonly type: "integer"; readonly value: string }
  | { readonly type: "real"; readonly value: number }
  | { readonly type: "text"; readonly value: string }
  | { readonly type: "blob"; readonly value: string }
  | { readonly type: "null"; readonly value: null };

export const VALUE_TYPES = ["integer", "real", "text", "blob", "null"] as const;

/** Parameters by name, without the leading colon. */
export type Parameters = Readonly<Record<string, TypedValue>>;

/** Encodes a value for the wire. A `number` becomes a real; pass a `bigint` for an integer. */
export function toTypedValue(value: SqlValue): TypedValue {
  if (value === null) return { type: "null", value };
  if (typeof value === "bigint") return { type: "integer", value: value.toString() };
  if (typeof value === "number") return { type: "real", value };
  if (typeof value === "string") return { type: "text", value };
  return { type: "blob", value: toBase64(value) };
}

/** Decodes a cell. An integer becomes a `bigint`, so that it stays exact. */
export function fromTypedValue(cell: TypedValue): SqlValue {
  switch (cell.type) {
    case "integer":
      return BigInt(cell.value);
    case "blob":
      return Uint8Array.from(atob(cell.value), (character) => character.charCodeAt(0));
    default:
      return cell.value;
  }
}

function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (const byte of bytes) binary += String.fromCharCode(byte);
  return btoa(binary);
}
