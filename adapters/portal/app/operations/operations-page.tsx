import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Card } from "../ui/card.tsx";
import { Choice } from "../ui/choice.tsx";
import { Empty } from "../ui/empty.tsx";
import { Loading } from "../ui/loaded.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { LatencyChart, OutcomesChart, ReasonsChart } from "./charts.tsx";
import { Headlines } from "./headlines.tsx";
import { PERIODS, type Period } from "./periods.ts";
import { RecentAttempts } from "./recent-attempts.tsx";
import { useFigures } from "./use-figures.ts";

export function OperationsPage() {
  const [period, setPeriod] = useState<Period>(PERIODS[0]);
  const { reading, refresh } = useFigures(period);
  const { buckets, latency, reasons, recent, busy } = reading;
  const pending: ComponentChildren = busy ? <Loading /> : <Empty title="Not loaded" />;
  const unit = reading.period.granularity === "hour" ? "hour" : "UTC day";

  const actions = (
    <>
      <Choice<Period> label="Period" options={PERIODS} chosen={period} onChoose={setPeriod} />
      <button type="button" aria-disabled={busy} onClick={() => busy || refresh()}>
        Refresh
      </button>
    </>
  );

  return (
    <Page
      title="Operations"
      lead="Read from the evidence tables with governed SQL, only when you ask."
      actions={actions}
    >
      <ErrorNotice error={reading.error} onRetry={refresh} />
      <Headlines figures={reading} />
      <Card title="Outcomes" note={`Calls in each ${unit}, this page's own included.`}>
        {buckets ? <OutcomesChart period={reading.period} buckets={buckets} /> : pending}
      </Card>
      <div class="columns">
        <Card title="Latency" note="Completed queries, with any wait for approval.">
          {latency ? <LatencyChart latency={latency} /> : pending}
        </Card>
        <Card title="Failure reasons" note="Why callers got no result.">
          {reasons ? <ReasonsChart reasons={reasons} /> : pending}
        </Card>
      </div>
      <Card title="Recent attempts" note="The evidence holds no SQL, parameter or result.">
        {recent ? <RecentAttempts attempts={recent} /> : pending}
      </Card>
    </Page>
  );
}
