import { Empty } from "../ui/empty.tsx";
import { formatNumber, MISSING } from "../ui/format.ts";
import { BarChart } from "./bar-chart.tsx";
import type { Latency } from "./latency.ts";
import { GROUPS } from "./outcome-groups.ts";
import { bucketLabel, type Period } from "./periods.ts";
import { type Bucket, countCalls } from "./read-figures.ts";
import type { Row } from "./select.ts";

export function OutcomesChart({ period, buckets }: { period: Period; buckets: readonly Bucket[] }) {
  const labels = buckets.map(({ start }) => bucketLabel(period, start));
  const firstRecorded = buckets.findIndex((bucket) => countCalls([bucket]) !== null);
  const gap = `Nothing was recorded before ${labels[firstRecorded]}.`;
  return (
    <BarChart
      title="Calls by outcome"
      category={period.granularity === "hour" ? "Hour" : "UTC day"}
      labels={labels}
      series={GROUPS.map(({ id, title, tone }) => ({
        title,
        tone,
        values: buckets.map((bucket) => bucket.calls(id)),
      }))}
      caveat={firstRecorded > 0 ? gap : undefined}
    />
  );
}

export function LatencyChart({ latency: { measured, missing, bands } }: { latency: Latency }) {
  const caveat =
    missing > 0 ? `Unresolved, and so not measured: ${formatNumber(missing)}.` : undefined;
  if (measured === 0) return <Empty title="No query was measured in this period">{caveat}</Empty>;
  const shown = bands.slice(0, bands.findLastIndex(({ queries }) => queries !== 0) + 1);
  return (
    <BarChart
      horizontal
      title="Queries by duration"
      category="Duration"
      labels={shown.map(({ label }) => label)}
      series={[{ title: "Queries", tone: "good", values: shown.map(({ queries }) => queries) }]}
      caveat={caveat}
    />
  );
}

export function ReasonsChart({ reasons }: { reasons: readonly Row[] }) {
  if (reasons.length === 0) return <Empty title="No call failed in this period" />;
  return (
    <BarChart
      horizontal
      title="Calls by failure reason"
      category="Reason"
      labels={reasons.map((row) => row.text("reason") ?? MISSING)}
      series={[{ title: "Calls", tone: "bad", values: reasons.map((row) => row.number("calls")) }]}
    />
  );
}
