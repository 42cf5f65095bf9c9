import type { CatalogTable } from "../../src/catalog/catalog.ts";
import { randomId } from "../../src/random-id.ts";
import { keepsEveryRow, type RowFilter } from "../../src/snapshot/row-filter.ts";
import { RowWriter } from "../../src/snapshot/row-writer.ts";
import { tooManyRows } from "../../src/snapshot/source-limits.ts";
import type { CopyRequest, CopyUsage, SourceRead } from "../../src/snapshot/source-reader.ts";
import { ByteBatch } from "./byte-batch.ts";
import { CopyDecoder } from "./copy-decoder.ts";
import { pushableFilter, whereClause } from "./pushdown/where-clause.ts";
import type { ReadTransaction } from "./read-transaction.ts";
import type { Lease } from "./session-pool.ts";
import { sourceFailure } from "./source-failure.ts";

/** Everything that the text of a value depends on, and the order in which a table is scanned. */
const COPY_SETTINGS = Object.entries({
  TimeZone: "UTC",
  DateStyle: "ISO",
  IntervalStyle: "postgres",
  extra_float_digits: "1",
  bytea_output: "hex",
  synchronize_seqscans: "off",
})
  .map(([name, value]) => `SET LOCAL ${name} = '${value}';`)
  .join("");

/**
 * Every write either removes a row or adds one with the number of a transaction that was not yet
 * visible, so the count and the sum of hashes of those numbers tell. This way of hashing an `xid`
 * can run in parallel. An enum's labels can be renamed without touching a row.
 */
const rowVersions = (relation: string) =>
  `SELECT count(*), sum(hash_array_extended(ARRAY[xmin], 0)) FROM ${relation}`;

/** The reads of one open transaction. `onEnd` is called once, when its session is free again. */
export function sourceRead(
  { session, traits }: Lease,
  { stamp, history, relations }: ReadTransaction,
  onEnd: () => void,
): SourceRead {
  let ended = false;

  function relationOf(table: CatalogTable) {
    const relation = relations.get(table.name);
    if (!relation || ended) throw new RangeError("not part of an open read");
    return relation;
  }

  async function copy(request: CopyRequest): Promise<CopyUsage> {
    const { table, filter, budget, pause } = request;
    const { sql, columns, estimatedRows, hasRevealingIndex } = relationOf(table);
    const copied = request.columns.map((name) => {
      const column = columns.get(name);
      if (!column) throw new RangeError("not a live column");
      return column;
    });
    if (keepsEveryRow(filter) && (estimatedRows ?? 0) > 2 * budget.rows) {
      // Counting that far takes a tenth of the time of copying that far.
      const beyond = await session.run(`SELECT FROM ${sql} OFFSET ${budget.rows} LIMIT 1`);
      if (beyond.length > 0) throw tooManyRows(table.name);
    }
    const selected = copied.map(({ sql: name, mapping }) => mapping.select(name)).join(", ");
    const query = `SELECT ${selected} FROM ${sql} WHERE ${whereClause(filter, { columns, traits })}`;
    const batch = new ByteBatch();
    const classes = copied.map(({ mapping }) => mapping.storage);
    const writer = new RowWriter(request, batch.inserter(request, classes));
    const formats = copied.map(({ mapping }) => mapping.format);
    // A bitmap scan uses the same indexes, but returns rows in the table's order.
    const scans = `SET LOCAL enable_indexscan TO ${hasRevealingIndex ? "off" : "DEFAULT"};`;
    await session.copy(
      `${COPY_SETTINGS} ${scans} COPY (${query}) TO STDOUT (FORMAT binary)`,
      new CopyDecoder(formats, writer, batch, budget.cellBytes),
      pause,
    );
    return writer.finish();
  }

  async function fingerprint(table: CatalogTable): Promise<string> {
    const { sql, version, whollyReadable, live } = relationOf(table);
    if (!whollyReadable || !live.retainable) return randomId();
    const rows = await session.run(`${rowVersions(sql)}; ${rowVersions("pg_enum")}`);
    return [history, version, ...rows.flat()].join("/");
  }

  const fail = (error: unknown): never => {
    throw sourceFailure(error);
  };

  return {
    stamp,
    describe(table) {
      const relation = relations.get(table.name);
      return relation && { ...relation.live, estimatedRows: relation.estimatedRows ?? undefined };
    },
    pushable(table: CatalogTable, filter: RowFilter) {
      const columns = relations.get(table.name)?.columns ?? new Map();
      return pushableFilter(filter, { columns, traits });
    },
    copy: (request) => copy(request).catch(fail),
    fingerprint: (table) => fingerprint(table).catch(fail),
    async end() {
      if (ended) return;
      ended = true;
      // Nobody waits for the answer: the session's next statement queues behind it.
      if (session.busy) void session.close();
      else session.run("ROLLBACK").catch(() => session.close());
      onEnd();
    },
  };
}
