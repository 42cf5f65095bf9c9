import type { ComponentChildren } from "preact";

export interface Column<Row> {
  readonly heading: string;
  readonly cell: (row: Row) => ComponentChildren;
  /** A number is aligned right, and prose wraps. */
  readonly kind?: "number" | "prose" | undefined;
}

interface Props<Row> {
  readonly label: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  /** Needed where a cell has state of its own. */
  readonly keyOf?: (row: Row) => string;
}

export function Table<Row>({ label, columns, rows, keyOf }: Props<Row>) {
  // Prose cannot be read by scrolling sideways, so on a narrow screen such rows become records.
  const hasProse = columns.some(({ kind }) => kind === "prose");
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
    <div class={hasProse ? "table records" : "table"} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ heading, kind }) => (
              <th scope="col" class={kind}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf?.(row)}>
              {columns.map(({ heading, cell, kind }) => (
                <td class={kind} data-heading={heading}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
