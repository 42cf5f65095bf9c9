import stringWidth from "string-width";
import { printable } from "./output.ts";

/** A longer cell is shown whole, but pushes only its own row out of line. */
const MAX_PADDED_WIDTH = 80;

/** Lays out rows under their headings. The columns that `isNumeric` picks are aligned right. */
export function table(
  headings: readonly string[],
  rows: readonly (readonly string[])[],
  isNumeric: (column: number) => boolean = () => false,
): string[] {
  const cells = [headings, ...rows].map((row) =>
    row.map(printable).map((text) => ({ text, width: stringWidth(text) })),
  );
  const widths = headings.map((_, column) =>
    cells.reduce((widest, row) => {
      return Math.min(Math.max(widest, row[column]?.width ?? 0), MAX_PADDED_WIDTH);
    }, 1),
  );
  const lines = cells.map((row) =>
    row
      .map(({ text, width }, column) => {
        const padding = " ".repeat(Math.max(0, (widths[column] ?? 0) - width));
        if (isNumeric(column)) return padding + text;
        return column === row.length - 1 ? text : text + padding;
      })
      .join("  "),
  );
  return lines.toSpliced(1, 0, widths.map((width) => "-".repeat(width)).join("  "));
}
