import type { SqlResult } from "../../../../src/tools/query-tool.ts";
import type { TypedValue } from "../../../../src/values/typed-value.ts";
import { cellText } from "./cell-text.ts";

/** Without it, Excel reads UTF-8 in the machine's legacy encoding. */
const BYTE_ORDER_MARK = "\uFEFF";

/** What starts a formula, also in full width, and also behind characters that may be trimmed. */
const FORMULA = /^(?:[\t\r\n]|[\s\p{Cc}]*[=+\-@＝＋－＠])/u;

/**
 * Where the list separator is `;`, Excel ignores our quotes and starts a cell after each `;` and
 * line break. There a sign counts only before a call or a link, so that lists are left alone.
 */
const INNER_FORMULA = /(?<=[;\r\n])(?=[ \t"]*(?:=|[+\-@][^;\r\n]*(?:\w\(|\|)))/g;

/** A result as RFC 4180 CSV. Text is always quoted, so that only NULL is an empty field. */
export function toCsv({ columns, rows }: Pick<SqlResult, "columns" | "rows">): string {
  const records = [
    columns.map(({ name }) => textField(name)),
    ...rows.map((row) => row.map(field)),
  ];
  return BYTE_ORDER_MARK + records.map((fields) => `${fields.join(",")}\r\n`).join("");
}

function field(cell: TypedValue): string {
  if (cell.type === "null") return "";
  return cell.type === "text" ? textField(cell.value) : cellText(cell);
}

function textField(text: string): string {
  const inert = (FORMULA.test(text) ? "'" : "") + text.replace(INNER_FORMULA, "'");
  return `"${inert.replaceAll('"', '""')}"`;
}
