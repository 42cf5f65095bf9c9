import process from "node:process";
import { Writable } from "node:stream";
import type { Log, LogEvent } from "../../src/log.ts";

declare const Deno: {
  readonly stderr: { readonly writable: Parameters<typeof Writable.fromWeb>[0] };
};

const FLUSH_MS = 50;
const MAX_BACKLOG_BYTES = 4 * 1024 * 1024;

/**
 * A log of JSON lines. Events are formatted and written in batches, off the path of a call. If
 * nothing reads the stream they are dropped, and counted, rather than left to fill the memory.
 */
export function jsonLog(stream: Writable = standardError()): { log: Log; flush(): void } {
  let pending: { at: number; event: LogEvent }[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  let dropped = 0;

  function flush(): void {
    const batch = pending;
    clearTimeout(timer);
    timer = undefined;
    pending = [];
    if (stream.writableLength > MAX_BACKLOG_BYTES) {
      dropped += batch.length;
      return;
    }
    if (dropped > 0) {
      batch.unshift({ at: Date.now(), event: { level: "warn", event: "log_dropped", dropped } });
      dropped = 0;
    }
    const lines = batch.map(({ at, event }) => JSON.stringify({ time: new Date(at), ...event }));
    if (lines.length > 0) stream.write(`${lines.join("\n")}\n`);
  }

  function log(event: LogEvent): void {
    pending.push({ at: Date.now(), event });
    timer ??= setTimeout(flush, FLUSH_MS);
  }

  return { log, flush };
}

/** On Deno, `process.stderr` blocks while its pipe is full, which would freeze the server. */
function standardError(): Writable {
  if (!("Deno" in globalThis)) return process.stderr;
  return Writable.fromWeb(Deno.stderr.writable).on("error", () => {});
}
