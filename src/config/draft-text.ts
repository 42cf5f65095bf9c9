import { CORE_SCHEMA } from "js-yaml";
import type { Review, TableConfig } from "./tables.ts";

/** The JSON Schema that editors complete `weir.yaml` from. It lies beside that file. */
export const SCHEMA_FILE = "weir.schema.json";

const HEADER = `# yaml-language-server: $schema=./${SCHEMA_FILE}
#
# Agents can read the columns listed under tables, and nothing else. Review them before you serve.
# To hide a table or column, move its name under exclude, with a reason. Then run
# \`weir catalog check\`, which finds the views and generated columns that still read it.
# Descriptions and units help agents to write correct SQL. This file is safe to commit.`;

/** Text as one YAML scalar on one line, quoted only where it has to be. */
export function yamlScalar(text: string, isInBraces = false): string {
  const isPlain =
    /^[\p{L}\p{N}_./][^\p{C}\p{Zl}\p{Zp}]*$/u.test(text) &&
    !/:(\s|$)|\s(#|$)|^\.\.\./.test(text) &&
    !(isInBraces && /[,[\]{}]/.test(text)) &&
    CORE_SCHEMA.resolveImplicitScalarTag(text).value === text;
  if (isPlain) return text;
  // YAML forbids some characters that JSON leaves as they are.
  return JSON.stringify(text).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A new `weir.yaml`: `settings` are its first lines, and each column takes one line. */
export function draftText(settings: readonly string[], { tables, exclude }: Review): string {
  const entries = Object.entries(tables).map(([name, table]) => tableLines(name, table).join("\n"));
  const sections = [
    HEADER,
    settings.join("\n"),
    entries.length > 0 ? `tables:\n${entries.join("\n\n")}` : "tables: {}",
    excludeLines(exclude).join("\n"),
  ];
  return `${sections.filter((section) => section !== "").join("\n\n")}\n`;
}

function tableLines(name: string, { columns, exclude = {}, ...settings }: TableConfig): string[] {
  const columnLines = Object.entries(columns).map(([column, fields]) => {
    const written = Object.entries(fields).map(
      ([key, value]) => `${key}: ${typeof value === "string" ? yamlScalar(value, true) : value}`,
    );
    return `${yamlScalar(column)}: { ${written.join(", ")} }`;
  });
  const body = [
    ...textLines(settings),
    "columns:",
    ...indent(columnLines),
    ...excludeLines(exclude),
  ];
  return indent([`${yamlScalar(name)}:`, ...indent(body)]);
}

function excludeLines(exclude: Review["exclude"]): string[] {
  const lines = textLines(exclude);
  return lines.length > 0 ? ["exclude:", ...indent(lines)] : [];
}

function textLines(record: Readonly<Record<string, string>>): string[] {
  return Object.entries(record).map(([key, text]) => `${yamlScalar(key)}: ${yamlScalar(text)}`);
}

function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
