import { type Connection, readValue } from "./connection.ts";
import { inSteps } from "./idle/pacer.ts";

const LEAST_ROWID = -(2n ** 63n);
const GREATEST_ROWID = 2n ** 63n - 1n;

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
  let first = LEAST_ROWID;
  const next = (rows: number) => {
    const findLast = `SELECT ${rowid} FROM ${from()} WHERE ${rowid} >= ? ORDER BY 1 LIMIT 1 OFFSET ?`;
    const found = readValue(connection, findLast, [first, BigInt(rows - 1)]);
    const last = typeof found === "bigint" ? found : GREATEST_ROWID;
    visit([first, last]);
    first = last + 1n;
    return last < GREATEST_ROWID;
  };
  return inSteps(pause, (rows) => step(() => next(rows)));
}
