import { statSync } from "node:fs";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { CatalogTable } from "../../src/catalog/catalog.ts";
import { WeirError } from "../../src/errors.ts";
import { type Connection, isFault, readValue } from "../../src/snapshot/connection.ts";
import { combine } from "../../src/snapshot/row-filter.ts";
import type { Step } from "../../src/snapshot/rowid-ranges.ts";
import type { ReadOptions, SourceRead, SourceReader } from "../../src/snapshot/source-reader.ts";
import { quoteText } from "../../src/values/text.ts";
import { copyAtOnce, copyInSteps } from "./source-copy.ts";
import {
  definitionOf,
  estimateRows,
  inspectTable,
  SOURCE_SCHEMA,
  type SqliteTable,
} from "./source-table.ts";

const VFS = process.platform === "win32" ? "win32" : "unix";
const BUSY_RETRY_MS = 2;
/** Gives up on a locked source in time to say so, instead of running into the deadline. */
const BUSY_SHARE = 0.8;

interface Inspection {
  readonly stamp: string | undefined;
  readonly definition: string | undefined;
  readonly table: SqliteTable | undefined;
}

/**
 * Reads a SQLite file, attached read-only to the connection that writes snapshots. It stays attached,
 * since `data_version` only compares within one connection; caller SQL runs on another.
 */
export function sqliteSourceReader(path: string, connection: Connection): SourceReader {
  const inspections = new Map<string, Inspection>();
  /** The file that is attached: undefined if none, and empty if it could not be told apart. */
  let attached: string | undefined;
  let attachments = 0;

  /** Attaches the file anew if it may have been replaced or overwritten, which SQLite cannot tell. */
  function attach(): void {
    const identity = fileIdentity(path);
    if (identity !== "" && identity === attached) return;
    if (attached !== undefined) connection.exec(`DETACH ${SOURCE_SCHEMA}`);
    attached = undefined;
    const uri = `${pathToFileURL(path).href}?mode=ro&vfs=${VFS}`;
    // Without a writable schema, an index on a function that libSQL lacks makes the file "malformed".
    connection.exec(`PRAGMA writable_schema = ON; ATTACH ${quoteText(uri)} AS ${SOURCE_SCHEMA}`);
    attached = identity;
    attachments++;
  }

  /** Starts a read of the source, and returns the stamp of exactly what it sees. */
  function beginTransaction(): string | undefined {
    attach();
    try {
      // A cached statement that meets a lock stays open, and blocks every DROP. This one is freed.
      connection.exec(`BEGIN; PRAGMA ${SOURCE_SCHEMA}.schema_version`);
      const version = readValue(connection, `PRAGMA ${SOURCE_SCHEMA}.data_version`);
      return attached ? `${attachments}:${version}` : undefined;
    } catch (error) {
      endTransaction();
      throw error;
    }
  }

  function currentStamp(): string | undefined {
    const stamp = beginTransaction();
    endTransaction();
    return stamp;
  }

  function endTransaction(): void {
    try {
      connection.exec("COMMIT");
    } catch {
      // None is open: SQLite has rolled back after a fault, which is on its way to the caller.
    }
  }

  function inspect(table: CatalogTable, stamp: string | undefined): SqliteTable | undefined {
    const known = inspections.get(table.name);
    if (known && stamp !== undefined && known.stamp === stamp) return known.table;
    const definition = definitionOf(connection, table);
    // A view's behaviour can change with the tables under it.
    const unchanged = known?.table?.retainable && known.definition === definition;
    const shape = unchanged ? known.table : inspectTable(connection, table);
    const estimatedRows = shape && estimateRows(connection, shape, fileBytes(path));
    const inspected = shape && { ...shape, estimatedRows };
    inspections.set(table.name, { stamp, definition, table: inspected });
    return inspected;
  }

  function open(tables: readonly CatalogTable[], options: ReadOptions): SourceRead {
    const stamp = beginTransaction();
    try {
      const live = new Map(tables.map((table) => [table.name, inspect(table, stamp)]));
      if (options.idle) endTransaction();
      return readOf(live, stamp, options);
    } catch (error) {
      endTransaction();
      throw error;
    }
  }

  function readOf(
    live: ReadonlyMap<string, SqliteTable | undefined>,
    stamp: string | undefined,
    { measureFirst = false, idle, signal }: ReadOptions,
  ): SourceRead {
    return {
      stamp,
      describe: ({ name }) => live.get(name),
      // Pushed into a view, a filter can meet other affinities than the view's column shows.
      pushable: ({ name }, filter) => (live.get(name)?.retainable ? filter : combine("and", [])),
      async copy(request) {
        signal.throwIfAborted();
        const source = live.get(request.table.name);
        if (!source) throw unreadable();
        const { pause } = request;
        if (!pause) {
          return copyAtOnce(request, source, { measureFirst, fileBytes: fileBytes(path) });
        }
        // No lock is held between steps. An unchanged stamp proves that they saw one state.
        const step: Step = (work) => {
          signal.throwIfAborted();
          const seen = beginTransaction();
          try {
            if (seen === undefined || seen !== stamp) throw unreadable();
            return work();
          } finally {
            endTransaction();
          }
        };
        return copyInSteps(request, source, pause, step).catch((error) => {
          throw isFault(error, "busy") ? unreadable() : error;
        });
      },
      async end() {
        if (!idle) endTransaction();
      },
    };
  }

  return {
    stamp: (options) => whenUnlocked(currentStamp, options),
    begin: (tables, options) => whenUnlocked(() => open(tables, options), options),
    close: async () => {},
  };
}

/** Waits out a writer's lock. Idle work does not wait, since a query may have begun by then. */
async function whenUnlocked<T>(attempt: () => T, options: ReadOptions): Promise<T> {
  const giveUpAt = performance.now() + (options.idle ? 0 : options.timeoutMs * BUSY_SHARE);
  for (;;) {
    options.signal.throwIfAborted();
    try {
      return attempt();
    } catch (error) {
      if (isFault(error, "io", "sql")) throw unreadable();
      if (!isFault(error, "busy")) throw error;
      if (performance.now() >= giveUpAt) {
        const hint = "Another program has the source locked. Try again.";
        throw new WeirError("source_unavailable", { hint });
      }
      await sleep(BUSY_RETRY_MS);
    }
  }
}

/** Empty while the file is so new that another change could still get the same timestamp. */
function fileIdentity(path: string): string {
  const { dev, ino, size, ctimeMs } = statOf(path);
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 20;
  return Math.abs(Date.now() - ctimeMs) < tickMs ? "" : `${dev}:${ino}:${size}:${ctimeMs}`;
}

function fileBytes(path: string): number {
  return statOf(path).size + (statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0);
}

function statOf(path: string) {
  try {
    return statSync(path);
  } catch {
    throw unreadable();
  }
}

function unreadable(): WeirError {
  const hint = "The source could not be read. The operator can see why with `weir catalog check`.";
  return new WeirError("source_unavailable", { hint });
}
