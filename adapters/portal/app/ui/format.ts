const WHOLE = new Intl.NumberFormat("en");
const ROUGH = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** What stands for a value that was not measured. It is never shown as zero. */
export const MISSING = "—";

export function formatNumber(value: number | null): string {
  return value === null ? MISSING : WHOLE.format(value);
}

export function formatCount(amount: number, noun: string): string {
  return `${formatNumber(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  if (bytes < 1024 ** 2) return `${ROUGH.format(bytes / 1024)} KiB`;
  return `${ROUGH.format(bytes / 1024 ** 2)} MiB`;
}

export function formatDuration(ms: number | null): string {
  if (ms === null) return MISSING;
  return ms < 1000 ? `${ROUGH.format(ms)} ms` : `${ROUGH.format(ms / 1000)} s`;
}

/** RFC 3339 text or Unix milliseconds, in the browser's time zone. */
export function formatTime(time: string | number | null): string {
  return time === null ? MISSING : TIME.format(new Date(time));
}
