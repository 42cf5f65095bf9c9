import type { CatalogTable } from "../../src/catalog/catalog.ts";
import { asWeirError, WeirError } from "../../src/errors.ts";
import type { ReadOptions, SourceRead, SourceReader } from "../../src/snapshot/source-reader.ts";
import { onAbort } from "../../src/waiting.ts";
import { type KnownRelations, openTransaction } from "./read-transaction.ts";
import { type Lease, SessionPool } from "./session-pool.ts";
import { sourceFailure } from "./source-failure.ts";
import { sourceRead } from "./source-read.ts";
import { STAMP_QUERY, stampOf } from "./stamp.ts";

const MAX_ATTEMPTS = 3;

/** How long a query waits for its locks before idle work is made to give up its own. */
const YIELD_LOCKS_AFTER_MS = 1500;

/** Reads snapshots from a PostgreSQL database. It connects when first used, and again as needed. */
export function postgresSourceReader(url: string): SourceReader {
  const pool = new SessionPool(url);
  const known: KnownRelations = new Map();
  let idleWork: Stopper | undefined;

  /**
   * Starts work on a session, and on a new one if that fails: a kept connection may have died, or
   * a table have changed, since the last read. Only a failure to connect is final at once.
   */
  async function start<Result>(
    { signal }: Stopper,
    work: (lease: Lease, isLast: boolean) => Promise<Result>,
  ): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      const lease = await pool.lease(signal);
      try {
        return await work(lease, attempt === MAX_ATTEMPTS);
      } catch (error) {
        void lease.session.close();
        lease.release();
        if (signal.aborted || attempt === MAX_ATTEMPTS) throw error;
        known.clear();
      }
    }
  }

  async function begin(tables: readonly CatalogTable[], options: ReadOptions): Promise<SourceRead> {
    const stopper = stopperOf(options);
    // A paused idle read can hold up someone's DDL, behind which this read's locks would queue.
    const blocking = options.idle ? undefined : idleWork;
    const yielding = blocking && setTimeout(() => blocking.stop("cancelled"), YIELD_LOCKS_AFTER_MS);
    if (options.idle) idleWork = stopper;
    try {
      return await start(stopper, async (lease, isLast) => {
        const transaction = await openTransaction(lease, tables, {
          known,
          timeoutMs: options.timeoutMs,
          losses: pool.losses,
          lockViews: !isLast,
        });
        return sourceRead(lease, transaction, () => {
          lease.release();
          stopper.dispose();
          if (idleWork === stopper) idleWork = undefined;
        });
      });
    } catch (error) {
      stopper.dispose();
      throw sourceFailure(error);
    } finally {
      clearTimeout(yielding);
    }
  }

  async function stamp(options: ReadOptions): Promise<string> {
    const stopper = stopperOf(options);
    try {
      return await start(stopper, async ({ session, release }) => {
        const [row = []] = await session.run(STAMP_QUERY);
        release();
        return stampOf(row, pool.losses).token;
      });
    } catch (error) {
      throw sourceFailure(error);
    } finally {
      stopper.dispose();
    }
  }

  return { stamp, begin, close: () => pool.close() };
}

/** Ends a read early: when its caller says so, when its time is up, or by `stop`. */
interface Stopper {
  readonly signal: AbortSignal;
  stop(reason: "cancelled" | "deadline_exceeded"): void;
  dispose(): void;
}

function stopperOf({ signal, timeoutMs }: ReadOptions): Stopper {
  const controller = new AbortController();
  const stop: Stopper["stop"] = (reason) =>
    controller.abort(new WeirError(reason, { detail: "source_read" }));
  const follow = () => controller.abort(asWeirError(signal.reason, "cancelled"));
  const stopListening = onAbort(signal, follow);
  // The server has a timeout too, but a broken network would keep its answer from arriving.
  const timer = setTimeout(() => stop("deadline_exceeded"), timeoutMs);
  return {
    signal: controller.signal,
    stop,
    dispose() {
      clearTimeout(timer);
      stopListening();
    },
  };
}
