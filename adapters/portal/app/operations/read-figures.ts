import { NS_PER_SECOND } from "../../../../src/clock.ts";
import { RequestError } from "../api/request.ts";
import { type Latency, latencyOf } from "./latency.ts";
import { GROUPS, type GroupId } from "./outcome-groups.ts";
import { bucketStarts, type Period } from "./periods.ts";
import { type Row, select } from "./select.ts";
import { COVERAGE, LATENCY, OUTCOMES, REASONS, RECENT, RECENT_ATTEMPTS } from "./statements.ts";

export interface Bucket {
  /** Unix seconds. */
  readonly start: number;
  /** Null before recording began, when no rows does not mean no calls. */
  calls(group: GroupId): number | null;
}

/** What the page shows. Each part is absent until its statement has run. */
export interface Figures {
  readonly buckets?: readonly Bucket[];
  readonly latency?: Latency;
  readonly reasons?: readonly Row[];
  readonly recent?: readonly Row[];
}

const BUSY_WINDOW_SECONDS = 60;

const nanoseconds = (seconds: number) => BigInt(seconds) * NS_PER_SECOND;

/** Runs one statement for each step, so that agents can take the slot in between. */
export async function* readFigures(period: Period): AsyncGenerator<Figures> {
  const [coverage] = await select(COVERAGE);
  const now = coverage?.number("now") ?? Math.floor(Date.now() / 1000);
  const observedFrom = coverage?.number("observed_from") ?? now;
  const starts = bucketStarts(period, now);
  const inPeriod = { granularity: period.granularity, from_ns: nanoseconds(Math.min(...starts)) };
  yield {};

  const rows = await select(OUTCOMES, inPeriod);
  const buckets = starts.map((start): Bucket => {
    const row = rows.find((each) => each.number("start") === start);
    const withoutRow = start + period.bucketSeconds > observedFrom ? 0 : null;
    return { start, calls: (group) => (row ? row.number(group) : withoutRow) };
  });
  yield { buckets };
  yield { latency: latencyOf((await select(LATENCY, inPeriod))[0]) };
  yield { reasons: await select(REASONS, inPeriod) };
  yield { recent: await readRecent(buckets, now) };
}

/** The calls in `buckets`, of one group or of all. Null if none of them was recorded. */
export function countCalls(buckets: readonly Bucket[], group?: GroupId): number | null {
  const groups = group ? [group] : GROUPS.map(({ id }) => id);
  const counts = buckets.flatMap((bucket) => groups.flatMap((id) => bucket.calls(id) ?? []));
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : null;
}

/** `LIMIT` does not reduce the rows that are read, so it looks no further back than it must. */
async function readRecent(buckets: readonly Bucket[], now: number): Promise<Row[]> {
  const first = buckets.findLast(
    (_, index) => index === 0 || (countCalls(buckets.slice(index)) ?? 0) >= RECENT_ATTEMPTS,
  );
  try {
    return await select(RECENT, { from_ns: nanoseconds(first?.start ?? now) });
  } catch (error) {
    if (!(error instanceof RequestError && error.code.startsWith("limit_exceeded"))) throw error;
    return select(RECENT, { from_ns: nanoseconds(now - BUSY_WINDOW_SECONDS) });
  }
}
