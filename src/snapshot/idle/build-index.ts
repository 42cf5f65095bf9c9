import { quoteName } from "../../values/text.ts";
import { readValue } from "../connection.ts";
import { redeclare } from "../redeclare.ts";
import { inRowidRanges } from "../rowid-ranges.ts";
import {
  integerKeyOf,
  qualified,
  SNAPSHOT_SCHEMA,
  type Snapshot,
  type SnapshotIndex,
} from "../snapshot.ts";
import type { SnapshotStore } from "../snapshot-store.ts";
import type { IndexDesign } from "./index-wish.ts";

/**
 * Adds an index to a retained snapshot in short steps, which `CREATE INDEX` cannot do: nothing
 * interrupts it. A scratch table with the index is filled range by range under the same rowids, so
 * its index ends up entry for entry what the snapshot's would be. The schema then hands it over.
 *
 * `pause` must reject if the snapshot has been discarded.
 */
export async function buildIndex(
  store: SnapshotStore,
  snapshot: Snapshot,
  design: IndexDesign,
  rowid: string,
  pause: () => Promise<void>,
): Promise<Omit<SnapshotIndex, "usedAt">> {
  const { connection } = store;
  const { key, terms, columns } = design;
  const scratch = store.create({ ...snapshot, columns }, "private");
  const name = store.privateName();
  const on = (table: string) => `ON ${quoteName(table)} (${terms.join(", ")})`;
  const copied = [...(integerKeyOf(scratch) ? [] : [rowid]), ...columns.map(quoteName)].join(", ");
  const hasExpression = terms.length > columns.length;
  try {
    connection.exec(`CREATE INDEX ${qualified(name)} ${on(scratch.name)}`);
    // Queries that run between steps may rename the snapshot.
    const from = () => qualified(snapshot.name);
    await inRowidRanges({ connection, from, rowid, pause }, (range) => {
      const fill = `INSERT INTO ${qualified(scratch.name)} (${copied})
        SELECT ${copied} FROM ${from()} WHERE ${rowid} BETWEEN ? AND ?`;
      // Journalling each touched page costs more than the insert. Only an expression can fail and
      // need it: running out of memory ends the engine anyway.
      if (!hasExpression) connection.exec(`PRAGMA ${SNAPSHOT_SCHEMA}.journal_mode = OFF`);
      connection.prepare(fill).run(range);
      connection.exec(`PRAGMA ${SNAPSHOT_SCHEMA}.journal_mode = MEMORY`);
    });
    await pause();
    const sql = `CREATE INDEX ${quoteName(name)} ${on(snapshot.name)}`;
    redeclare(connection, { name, table: snapshot.name, sql });
    connection.exec(`ANALYZE ${qualified(name)}`);
    const findStatistics = `SELECT stat FROM ${SNAPSHOT_SCHEMA}.sqlite_stat1 WHERE idx = ?`;
    const statistics = String(readValue(connection, findStatistics, [name]) ?? 0).split(" ");
    const learned = { key, statistics: statistics.map(Number), hidden: false };
    return { name, terms, learned };
  } finally {
    store.discard(scratch);
  }
}
