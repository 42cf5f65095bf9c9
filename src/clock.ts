/** Time as a dependency, so that tests can control it. */
export interface Clock {
  /** Wall time in UTC Unix nanoseconds. */
  now(): bigint;
  /** Nanoseconds from an arbitrary origin. Never goes back. */
  elapsed(): bigint;
}

export const NS_PER_MS = 1_000_000n;
export const NS_PER_SECOND = 1_000_000_000n;
export const NS_PER_HOUR = 3600n * NS_PER_SECOND;
export const NS_PER_DAY = 24n * NS_PER_HOUR;

export const systemClock: Clock = {
  now: () => BigInt(Date.now()) * NS_PER_MS,
  elapsed: () => BigInt(Math.round(performance.now() * 1e6)),
};

/** Unix nanoseconds as a UTC RFC 3339 timestamp. */
export function toRfc3339(ns: bigint): string {
  return new Date(Number(ns / NS_PER_MS)).toISOString();
}
