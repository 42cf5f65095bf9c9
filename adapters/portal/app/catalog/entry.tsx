import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface Props {
  readonly name: string;
  readonly description: string | undefined;
  readonly size: string;
  /** Rendered only while the entry is open. */
  readonly children: ComponentChildren;
}

/** A line of the catalog that opens to its detail. */
export function Entry({ name, description, size, children }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <details class="entry" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>{name}</code>
        <span class="entry-description">{description}</span>
        <span class="entry-size">{size}</span>
      </summary>
      {open && <div class="entry-detail stack">{children}</div>}
    </details>
  );
}

/** A column's or a field's type, with its unit. */
export function TypeAndUnit({ type, unit }: { type: string; unit?: string | undefined }) {
  return (
    <>
      {type}
      {unit && <span class="unit">{unit}</span>}
    </>
  );
}
