import { type Stats, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import Database from "libsql";
import { SetupError } from "../../src/errors.ts";
import { quoteText } from "../../src/values/text.ts";

/** A read-only view of a SQLite source, which is attached as `src`, as the engine attaches it. */
export interface SchemaFile {
  /** Select names as blobs: the driver aborts the process on text that is not UTF-8. */
  rows(sql: string, ...bindings: string[]): unknown[][];
  /** Whether the statement compiles. It is not run. */
  compiles(sql: string): boolean;
}

/** Thrown while a writer holds the file. */
class SourceLocked extends SetupError {}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** A value that was selected as a blob. Invalid UTF-8 becomes U+FFFD. */
export function textOf(blob: unknown): string {
  return blob === null ? "" : decoder.decode(blob as Uint8Array);
}

/** Opens the source for `work`, in one read transaction. Refuses a file that cannot be a source. */
export function withSchemaFile<T>(path: string, waitMs: number, work: (file: SchemaFile) => T): T {
  requireFile(path);
  const database = new Database(":memory:");
  const file: SchemaFile = {
    rows: (sql, ...bindings) => database.prepare(sql).raw().all(bindings) as unknown[][],
    compiles(sql) {
      try {
        database.prepare(sql);
        return true;
      } catch {
        return false;
      }
    },
  };
  try {
    // writable_schema makes SQLite pass over an index or view that this build cannot load.
    database.exec(`PRAGMA busy_timeout = ${waitMs}; PRAGMA writable_schema = ON`);
    database.exec(`ATTACH ${quoteText(`${pathToFileURL(path).href}?mode=ro`)} AS src`);
    try {
      database.exec("BEGIN");
      if (isStateStore(file)) {
        throw new SetupError(
          `${path} is a Weir state store, which can never be a source. Give your own database.`,
        );
      }
      return work(file);
    } finally {
      // Closing would leave the file open until its statements are collected.
      database.exec(database.inTransaction ? "ROLLBACK; DETACH src" : "DETACH src");
    }
  } catch (error) {
    throw error instanceof Database.SqliteError ? explain(path, error) : error;
  } finally {
    database.close();
  }
}

/** Throws a `SetupError` unless the file can be a source. One that is only busy passes. */
export function requireSourceFile(path: string): void {
  try {
    withSchemaFile(path, 0, () => undefined);
  } catch (error) {
    if (!(error instanceof SourceLocked)) throw error;
  }
}

function requireFile(path: string): void {
  let stats: Stats | undefined;
  try {
    stats = statSync(path, { throwIfNoEntry: false });
  } catch {
    throw new SetupError(`Cannot read the source ${path}. Check the path and its permissions.`);
  }
  if (!stats) throw new SetupError(`The source ${path} does not exist. Check the path.`);
  if (!stats.isFile())
    throw new SetupError(
      `The source ${path} is not a SQLite database file. Give the path of the file itself.`,
    );
}

/** Recognises the receipt ledger, so that a copy or another deployment's store is refused too. */
function isStateStore(file: SchemaFile): boolean {
  file.rows("SELECT count(*) FROM src.sqlite_schema");
  return file.compiles(
    `SELECT r.query_id, r.stage, r.attempt_id, r.grant_revision, r.policy_epoch, g.scope
     FROM src.receipts AS r JOIN src.grants AS g USING (tenant_id, subject_id)`,
  );
}

function explain(path: string, { code, message }: { code: string; message: string }): SetupError {
  if (message.includes("text encoding")) {
    return new SetupError(
      `The source ${path} is in UTF-16, which Weir cannot read. Make a UTF-8 copy: sqlite3 old.db .dump | sqlite3 new.db`,
    );
  }
  if (code === "SQLITE_NOTADB") {
    return new SetupError(
      `The source ${path} is not a SQLite database, or it is encrypted. Give the database file itself, not a dump or an archive, or a postgres:// URL.`,
    );
  }
  if (code.startsWith("SQLITE_BUSY")) {
    return new SourceLocked(`The source ${path} is locked by a writer. Try again when it is done.`);
  }
  if (code.startsWith("SQLITE_CORRUPT")) {
    return new SetupError(`The source ${path} is damaged. Run PRAGMA integrity_check on it.`);
  }
  return new SetupError(
    `Cannot read the source ${path} (${code}). Check the permissions of the file, its folder and any -wal, -shm or -journal file beside it.`,
  );
}
