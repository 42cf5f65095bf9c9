/** A `WITH` clause whose table `n(i)` counts from 1 to `last`, or without end. */
export function series(last = undefined) {
  const until = last === undefined ? "" : ` WHERE i < ${last}`;
  return `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n${until})`;
}

/** A query that computes until it is stopped, in constant memory. */
export const ENDLESS = `${series()} SELECT count(*) FROM n`;
