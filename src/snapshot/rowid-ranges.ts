import { MAX_INT64, MIN_INT64 } from "../values/integers.ts";
import { type Connection, readValue } from "./connection.ts";
import { inSteps } from "./idle/pacer.ts";

/** Runs one step's statements, such as inside a transaction. */
export type Step = <T>(work: () => T) => T;

export interface RowidWalk {
  readonly connection: Connection;
  /** The table's qualified name, asked for at each step. */
  readonly from: () => string;
  readonly rowid: string;
  readonly pause: () => Promise<void>;
  readonly step?: Step;
}

/** Visits a whole table in inclusive ranges of rowids, each a short step of idle work. */
export function inRowidRanges(
  { connection, from, rowid, pause, step = (work) => work() }: RowidWalk,
  visit: (range: readonly [first: bigint, last: bigint]) => void,
): Promise<void> {
  let first = MIN_INT64;
  const next = (rows: number) => {
    const findLast = `SELECT ${rowid} FROM ${from()} WHERE ${rowid} >= ? ORDER BY 1 LIMIT 1 OFFSET ?`;
    const found = readValue(connection, findLast, [first, BigInt(rows - 1)]);
    const last = typeof found === "bigint" ? found : MAX_INT64;
    visit([first, last]);
    first = last + 1n;
    return last < MAX_INT64;
  };
  return inSteps(pause, (rows) => step(() => next(rows)));
}
