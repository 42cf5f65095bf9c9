import { type Clock, NS_PER_SECOND } from "../clock.ts";
import type { RateLimitConfig } from "../config/governance.ts";
import { WeirError } from "../errors.ts";

/** Calls that came close together. They leave the window at once, when the last of them does. */
interface Slice {
  readonly firstAt: bigint;
  lastAt: bigint;
  calls: number;
}

interface Usage {
  readonly slices: Slice[];
  calls: number;
}

/** Bounds a principal's memory whatever the limit, at the price of freeing a call a little late. */
const SLICES_PER_WINDOW = 60n;

/**
 * A sliding window: no span of `per_seconds` admits more than `requests` of one principal's calls.
 * The returned function counts a call, or throws `rate_limited` without counting it.
 */
export function rateLimit({ requests, per_seconds }: RateLimitConfig, clock: Clock) {
  const windowNs = BigInt(Math.ceil(per_seconds * 1e9));
  const usages = new Map<string, Usage>();
  let sweptAt = clock.elapsed();

  function expire(usage: Usage, now: bigint): void {
    while (usage.slices[0] && usage.slices[0].lastAt + windowNs <= now) {
      usage.calls -= usage.slices[0].calls;
      usage.slices.shift();
    }
  }

  function forgetIdle(now: bigint): void {
    sweptAt = now;
    for (const [subjectId, usage] of usages) {
      expire(usage, now);
      if (usage.calls === 0) usages.delete(subjectId);
    }
  }

  return (subjectId: string): void => {
    const now = clock.elapsed();
    if (now - sweptAt >= windowNs) forgetIdle(now);
    const usage = usages.get(subjectId) ?? { slices: [], calls: 0 };
    usages.set(subjectId, usage);
    expire(usage, now);

    const [oldest] = usage.slices;
    if (oldest && usage.calls >= requests) {
      const seconds = (oldest.lastAt + windowNs - now + NS_PER_SECOND - 1n) / NS_PER_SECOND;
      const hint = `The limit is ${requests} calls in ${per_seconds} s. Retry in ${seconds} s.`;
      throw new WeirError("rate_limited", { hint });
    }
    usage.calls += 1;
    const newest = usage.slices.at(-1);
    if (newest && now - newest.firstAt < windowNs / SLICES_PER_WINDOW) {
      newest.lastAt = now;
      newest.calls += 1;
    } else {
      usage.slices.push({ firstAt: now, lastAt: now, calls: 1 });
    }
  };
}
