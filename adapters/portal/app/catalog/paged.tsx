import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { formatNumber } from "../ui/format.ts";

const PAGE_SIZE = 25;

interface Props<Entry> {
  readonly entries: readonly Entry[];
  readonly children: (entries: readonly Entry[]) => ComponentChildren;
}

/** Shows a page of entries at a time. The controls are on top, where they never move. */
export function Paged<Entry>({ entries, children }: Props<Entry>) {
  const [start, setStart] = useState(0);
  const end = Math.min(start + PAGE_SIZE, entries.length);

  function turner(title: string, to: number) {
    const exists = to >= 0 && to < entries.length;
    return (
      <button type="button" aria-disabled={!exists} onClick={() => exists && setStart(to)}>
        {title}
      </button>
    );
  }

  return (
    <div class="card">
      <div class="card-head">
        <p class="muted" role="status">
          {formatNumber(start + 1)}–{formatNumber(end)} of {formatNumber(entries.length)}
        </p>
        {entries.length > PAGE_SIZE && (
          <div class="row">
            {turner("Previous", start - PAGE_SIZE)}
            {turner("Next", start + PAGE_SIZE)}
          </div>
        )}
      </div>
      {children(entries.slice(start, end))}
    </div>
  );
}
