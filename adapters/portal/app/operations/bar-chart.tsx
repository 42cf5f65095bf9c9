import { useEffect, useRef } from "preact/hooks";
import { formatNumber } from "../ui/format.ts";
import { type Column, Table } from "../ui/table.tsx";
import { type Bars, drawBars } from "./draw-bars.ts";

interface Props extends Bars {
  readonly title: string;
  /** What the labels are, such as `Hour`. */
  readonly category: string;
  /** What the bars leave out. */
  readonly caveat?: string | undefined;
}

/** A chart, with the same numbers as a table. */
export function BarChart({ title, category, caveat, ...bars }: Props) {
  const { labels, series } = bars;
  const canvas = useRef<HTMLCanvasElement>(null);

  useEffect(
    () => (canvas.current ? drawBars(canvas.current, bars) : undefined),
    [JSON.stringify(bars)],
  );

  const columns: Column<number>[] = [
    { heading: category, cell: (index) => labels[index] },
    ...series.map(
      ({ title, values }): Column<number> => ({
        heading: title,
        kind: "number",
        cell: (index) => formatNumber(values[index] ?? null),
      }),
    ),
  ];

  return (
    <figure class="chart">
      <div class="plot" style={{ "--rows": bars.horizontal ? labels.length : 0 }}>
        <canvas ref={canvas} role="img" aria-label={`${title}. The table below has the numbers.`} />
      </div>
      <figcaption>
        {series.length > 1 &&
          series.map(({ title, tone }) => <span class={`key ${tone}`}>{title}</span>)}
        {caveat && <span class="caveat">{caveat}</span>}
      </figcaption>
      <details>
        <summary>Show as a table</summary>
        <Table label={title} columns={columns} rows={[...labels.keys()]} />
      </details>
    </figure>
  );
}
