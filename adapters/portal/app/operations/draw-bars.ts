import { BarController, BarElement, CategoryScale, Chart, LinearScale, Tooltip } from "chart.js";
import type { Tone } from "../ui/badge.tsx";

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

export interface Bars {
  readonly labels: readonly string[];
  /** Stacked. A null value was not measured, and draws nothing. */
  readonly series: readonly {
    readonly title: string;
    readonly tone: Tone;
    readonly values: readonly (number | null)[];
  }[];
  readonly horizontal?: boolean;
}

/** Draws in the stylesheet's colours, and again when they change. Returns how to stop. */
export function drawBars(canvas: HTMLCanvasElement, bars: Bars): () => void {
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  let chart = draw(canvas, bars);
  const redraw = () => {
    chart.destroy();
    chart = draw(canvas, bars);
  };
  scheme.addEventListener("change", redraw);
  return () => {
    scheme.removeEventListener("change", redraw);
    chart.destroy();
  };
}

function draw(canvas: HTMLCanvasElement, { labels, series, horizontal }: Bars) {
  const style = getComputedStyle(canvas);
  const colour = (name: string) => style.getPropertyValue(`--${name}`);
  const ticks = { color: colour("muted"), font: { family: style.fontFamily, size: 11 } };
  const categories = {
    stacked: true,
    grid: { display: false },
    border: { color: colour("line-strong") },
    ticks: { ...ticks, maxRotation: 0, autoSkip: !horizontal, autoSkipPadding: 12 },
  };
  const amounts = {
    stacked: true,
    grid: { color: colour("line"), drawTicks: false },
    border: { display: false },
    ticks: { ...ticks, precision: 0, maxTicksLimit: 5, padding: 8 },
  };
  const datasets = series.map(({ title, tone, values }) => ({
    label: title,
    data: [...values],
    backgroundColor: colour(`chart-${tone}`),
    borderRadius: 2,
    maxBarThickness: horizontal ? 18 : 36,
  }));
  return new Chart(canvas, {
    type: "bar",
    data: { labels: [...labels], datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: horizontal ? "y" : "x",
      interaction: { mode: "index", intersect: false, axis: horizontal ? "y" : "x" },
      scales: horizontal ? { x: amounts, y: categories } : { x: categories, y: amounts },
      plugins: { tooltip: { filter: ({ raw }) => raw !== null, boxPadding: 4 } },
    },
  });
}
