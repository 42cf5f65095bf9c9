import process from "node:process";
import { setTimeout } from "node:timers";
import { onAbort } from "../../src/waiting.ts";

/** Inside the five seconds that a platform allows between its signals. */
const STOP_LIMIT_MS = 4500;

/**
 * Turns the signals that would kill the process into a request to stop, with a limit on how long
 * that may take. Repeats change nothing: under `npm run`, one Ctrl-C arrives twice.
 */
export function stopSignal(...others: NodeJS.Signals[]): AbortSignal {
  const controller = new AbortController();
  const names = process.platform === "win32" ? ["SIGINT"] : ["SIGINT", "SIGTERM", ...others];
  for (const name of names) process.on(name, () => controller.abort());
  controller.signal.addEventListener("abort", () => exitWithin(STOP_LIMIT_MS, 1));
  return controller.signal;
}

export function whenAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => onAbort(signal, resolve));
}

/** Ends the process if something, such as a pipe that nobody reads, still holds it by then. */
export function exitWithin(ms: number, code?: number): void {
  setTimeout(() => process.exit(code ?? process.exitCode), ms).unref();
}
