import { Facts } from "../ui/facts.tsx";
import { formatNumber, MISSING } from "../ui/format.ts";
import { percentileBand } from "./latency.ts";
import { countCalls, type Figures } from "./read-figures.ts";

// Rounded down, so that 100% means all of them.
const PERCENT = new Intl.NumberFormat("en", {
  style: "percent",
  maximumFractionDigits: 1,
  roundingMode: "floor",
});

export function Headlines({ figures: { buckets = [], latency } }: { figures: Figures }) {
  const calls = countCalls(buckets);
  const completed = countCalls(buckets, "completed");
  const percentile = (share: number) =>
    (latency && percentileBand(latency, share)?.label) ?? MISSING;
  return (
    <div class="headlines">
      <Facts
        of={{
          Calls: formatNumber(calls),
          Completed: calls && completed !== null ? PERCENT.format(completed / calls) : MISSING,
          "Median latency": percentile(0.5),
          "95th percentile": percentile(0.95),
        }}
      />
    </div>
  );
}
