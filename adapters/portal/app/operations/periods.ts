const HOUR_SECONDS = 3600;
const DAY_SECONDS = 24 * HOUR_SECONDS;

/** Each has few enough buckets for one result at the default row limit. */
export const PERIODS = [
  { title: "24 hours", granularity: "hour", bucketSeconds: HOUR_SECONDS, buckets: 24 },
  { title: "7 days", granularity: "day", bucketSeconds: DAY_SECONDS, buckets: 7 },
  { title: "30 days", granularity: "day", bucketSeconds: DAY_SECONDS, buckets: 30 },
] as const;

export type Period = (typeof PERIODS)[number];

/** When each bucket starts, in Unix seconds. The last one holds `now`. */
export function bucketStarts({ bucketSeconds, buckets }: Period, now: number): number[] {
  const last = now - (now % bucketSeconds);
  return Array.from(
    { length: buckets },
    (_, index) => last - (buckets - 1 - index) * bucketSeconds,
  );
}

const HOUR_LABEL = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
// Daily rollups are UTC days, so a local date would name the wrong one.
const DAY_LABEL = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  timeZone: "UTC",
});

export function bucketLabel({ granularity }: Period, start: number): string {
  return (granularity === "hour" ? HOUR_LABEL : DAY_LABEL).format(start * 1000);
}
