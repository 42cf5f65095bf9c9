/**
 * The engine's process. Nothing in JavaScript can interrupt libSQL, and some inputs abort it, so
 * queries are loaded and computed here, where the parent can kill them.
 *
 * @module
 */

import { writeSync } from "node:fs";
import process from "node:process";
import { Worker } from "node:worker_threads";
import { WeirError } from "../../src/errors.ts";
import type { Job } from "../../src/snapshot/job.ts";
import type { JobRunner } from "../../src/snapshot/job-runner.ts";
import { errorCode } from "../error-code.ts";
import { freeStatements } from "../libsql/connection.ts";
import { openRunner } from "./open-runner.ts";
import { lineReader, SPENT_WHILE_IDLE, type ToChild, type ToParent } from "./protocol.ts";
import { relayedStateTables, type StateReply } from "./state-relay.ts";
import { usageMeter } from "./usage-meter.ts";

/** A busy main thread never sees its input close, so another thread watches for an absent parent. */
const WATCHDOG = `
  import process from "node:process";
  setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, "SIGKILL"), 200);`;

const encoder = new TextEncoder();
const startMeter = usageMeter();
let runner: Promise<JobRunner> | undefined;
let heapLimit = 0;
let running = new AbortController();
let onStateReply: ((reply: StateReply) => void) | undefined;

/** Synchronous, so that a message leaves before SQLite blocks the thread. */
function send(message: ToParent): void {
  const bytes = encoder.encode(`${JSON.stringify(message)}\n`);
  for (let sent = 0; sent < bytes.length; ) {
    try {
      sent += writeSync(1, bytes.subarray(sent));
    } catch (error) {
      if (errorCode(error) !== "EAGAIN") throw error;
    }
  }
}

const stateTables = relayedStateTables(
  (request) =>
    new Promise((resolve) => {
      onStateReply = resolve;
      send({ type: "state", request });
    }),
);

async function run(job: Job, signal: AbortSignal): Promise<void> {
  const jobs = await runner;
  if (!jobs) throw new Error("The engine was not started.");
  const usage = startMeter();
  const outcome = await jobs.run(job, signal, (progress) => send({ type: "progress", progress }));
  send({
    type: "done",
    progress: { ...outcome.progress, usage: usage() },
    spent: outcome.spent,
    ...("result" in outcome
      ? { result: outcome.result, retry: false }
      : { failure: outcome.error, retry: outcome.retry }),
  });
  if (outcome.spent) return;
  jobs.tidy();
  freeStatements(heapLimit);
}

function receive(message: ToChild): void {
  switch (message.type) {
    case "start":
      heapLimit = message.settings.limits.memory_bytes;
      runner = openRunner(message.source, message.settings, stateTables, () =>
        process.exit(SPENT_WHILE_IDLE),
      );
      runner.then(() => send({ type: "ready" }));
      break;
    case "job":
      running = new AbortController();
      run(message.job, running.signal).catch(() => process.exit(1));
      break;
    case "cancel":
      send({ type: "cancelling" });
      running.abort(new WeirError("cancelled"));
      break;
    case "state":
      onStateReply?.(message);
      break;
  }
}

// A terminal sends its signals to the whole group. The parent decides when running queries end.
for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => {});
process.stdin.setEncoding("utf8");
process.stdin.on("data", lineReader(receive));
process.stdin.on("end", () => process.exit(0));
new Worker(new URL(`data:text/javascript,${encodeURIComponent(WATCHDOG)}`), {
  execArgv: [],
}).unref();
