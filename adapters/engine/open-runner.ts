import type { Connection } from "../../src/snapshot/connection.ts";
import type { EngineSettings } from "../../src/snapshot/job.ts";
import { JobRunner } from "../../src/snapshot/job-runner.ts";
import { SNAPSHOT_SCHEMA } from "../../src/snapshot/snapshot.ts";
import type { SourceReader } from "../../src/snapshot/source-reader.ts";
import { stateReader } from "../../src/snapshot/state-reader.ts";
import type { StateTables } from "../../src/snapshot/state-rows.ts";
import type { StoreAddress } from "../deployment/store-address.ts";
import { openConnection } from "../libsql/connection.ts";
import { sqliteSourceReader } from "../libsql/source-reader.ts";

/**
 * Opens a connection whose sorts and temporary tables stay in memory, under the heap limit: with
 * `temp_store = file` they go to the main database's file system, and that is `memdb`. Sorting in
 * such runs is also twice as fast as sorting all at once.
 */
function openInMemory(name: string): Connection {
  const connection = openConnection(`file:${name}?vfs=memdb`);
  connection.exec("PRAGMA temp_store = file; PRAGMA cache_size = -1000");
  return connection;
}

/** Opens a connection that shares the snapshot database named `name`. */
export function openSnapshotConnection(name: string): Connection {
  const connection = openInMemory(name);
  connection.exec(`ATTACH 'file:${name}?mode=memory&cache=shared' AS ${SNAPSHOT_SCHEMA}`);
  return connection;
}

/** Sets up libSQL in this process. The heap limit is per process, and can never be raised again. */
export async function openRunner(
  source: StoreAddress,
  settings: EngineSettings,
  stateTables: StateTables,
  onSpent: () => void,
): Promise<JobRunner> {
  const loader = openSnapshotConnection("snapshots");
  loader.exec(`PRAGMA hard_heap_limit = ${settings.limits.memory_bytes}`);
  return new JobRunner({
    ...settings,
    loader,
    compute: openSnapshotConnection("snapshots"),
    probe: openInMemory("probe"),
    readers: { source: await openReader(source, loader), state: stateReader(stateTables) },
    onSpent,
  });
}

async function openReader(source: StoreAddress, loader: Connection): Promise<SourceReader> {
  if (source.kind === "sqlite") return sqliteSourceReader(source.path, loader);
  const { postgresSourceReader } = await import("../postgres/source-reader.ts");
  return postgresSourceReader(source.url);
}
