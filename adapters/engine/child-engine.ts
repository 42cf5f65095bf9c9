import { WeirError } from "../../src/errors.ts";
import type { Engine, RunOptions, StartEngine } from "../../src/execution/engine.ts";
import type { EngineSettings, Job, JobResult } from "../../src/snapshot/job.ts";
import { onAbort } from "../../src/waiting.ts";
import type { StoreAddress } from "../deployment/store-address.ts";
import { EngineProcess } from "./engine-process.ts";
import type { Done } from "./protocol.ts";
import { StateRelay } from "./state-relay.ts";

/** A child that does not answer a cancellation this soon is stuck in SQLite, and is killed. */
const ANSWER_MS = 40;
/** One that did answer has this long to stop the source's work. */
const CANCEL_MS = 750;
/** A child that dies younger than this is replaced only when a job needs it, to avoid a loop. */
const STABLE_MS = 2000;

/** Runs each slot's queries in a child process of its own, started ahead of need. */
export function childEngine(source: StoreAddress): StartEngine {
  return (settings) => new ChildEngine(source, settings);
}

class ChildEngine implements Engine {
  readonly #source: StoreAddress;
  readonly #settings: EngineSettings;
  readonly #exiting = new Set<Promise<void>>();
  #process: EngineProcess;
  #closed = false;

  constructor(source: StoreAddress, settings: EngineSettings) {
    this.#source = source;
    this.#settings = settings;
    this.#process = this.#start();
  }

  async run(job: Job, options: RunOptions): Promise<JobResult> {
    const startedAt = performance.now();
    let done = await this.#attempt(job, options);
    if (done?.retry) {
      const timeoutMs = job.timeoutMs - (performance.now() - startedAt);
      done = await this.#attempt({ ...job, timeoutMs, isRetry: true }, options);
    }
    options.signal.throwIfAborted();
    if (done?.result) return done.result;
    if (done?.failure) throw new WeirError(done.failure.reason, done.failure);
    const hint =
      "The query engine stopped, and has been replaced. Try again, or simplify the query.";
    throw new WeirError("execution_unavailable", { hint });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#process.kill();
    await Promise.all(this.#exiting);
  }

  #start(): EngineProcess {
    const child = new EngineProcess();
    const startedAt = performance.now();
    child.send({ type: "start", source: this.#source, settings: this.#settings });
    const exiting = child.exited.then(() => {
      this.#exiting.delete(exiting);
      if (performance.now() - startedAt >= STABLE_MS) this.#replaceIfDead();
    });
    this.#exiting.add(exiting);
    return child;
  }

  #replaceIfDead(): void {
    if (!this.#process.alive && !this.#closed) this.#process = this.#start();
  }

  /** Resolves once the child is free or gone: to undefined if it died without an answer. */
  async #attempt(job: Job, options: RunOptions): Promise<Done | undefined> {
    options.signal.throwIfAborted();
    this.#replaceIfDead();
    const child = this.#process;
    if (child.alive && !child.ready) await started(child, options.signal);
    options.signal.throwIfAborted();
    if (!child.alive) return undefined;
    const done = await exchange(child, job, options);
    if (done) options.onProgress(done.progress);
    if (!done || done.spent || !child.alive) {
      child.kill();
      await child.exited;
      this.#replaceIfDead();
    }
    return !done && child.wasSpentWhileIdle ? this.#attempt(job, options) : done;
  }
}

/** A caller who gives up meanwhile leaves the child to start, or a slow machine would never have one. */
async function started(child: EngineProcess, signal: AbortSignal): Promise<void> {
  let stopListening = () => {};
  await new Promise<void>((resolve) => {
    stopListening = onAbort(signal, resolve);
    child.onMessage = () => resolve();
    child.onExit = resolve;
  });
  stopListening();
}

function exchange(child: EngineProcess, job: Job, options: RunOptions): Promise<Done | undefined> {
  const { signal, onProgress, stateTables } = options;
  const relay = new StateRelay(stateTables, signal);
  let killer: ReturnType<typeof setTimeout> | undefined;
  const killAfter = (ms: number) => {
    clearTimeout(killer);
    killer = setTimeout(() => child.kill(), ms);
  };
  const stopListening = onAbort(signal, () => {
    child.send({ type: "cancel" });
    killAfter(ANSWER_MS);
  });
  return new Promise<Done | undefined>((resolve) => {
    child.onExit = () => resolve(undefined);
    child.onMessage = (message) => {
      switch (message.type) {
        case "progress":
          return signal.aborted ? child.kill() : onProgress(message.progress);
        case "cancelling":
          return signal.aborted && killAfter(CANCEL_MS);
        case "state":
          return relay.answer(message.request).then((reply) => child.send(reply));
        case "done":
          return resolve(message);
      }
    };
    child.send({ type: "job", job });
  }).finally(() => {
    clearTimeout(killer);
    stopListening();
    child.onMessage = () => {};
    void relay.end();
  });
}
