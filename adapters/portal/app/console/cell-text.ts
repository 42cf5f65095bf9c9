import { toHex } from "../../../../src/values/hex.ts";
import { fromTypedValue, type TypedValue } from "../../../../src/values/typed-value.ts";

/** A cell's value, exactly. A whole real keeps its `.0`, and a blob is written as SQL writes it. */
export function cellText(cell: TypedValue): string {
  const value = fromTypedValue(cell);
  if (value === null) return "NULL";
  if (value instanceof Uint8Array) return `x'${toHex(value)}'`;
  const text = String(value);
  return cell.type === "real" && !/[.e]/.test(text) ? `${text}.0` : text;
}
