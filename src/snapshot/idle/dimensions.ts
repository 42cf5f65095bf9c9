import { quoteName } from "../../values/text.ts";
import { type Connection, readValue } from "../connection.ts";
import { integerKeyOf, qualified, type Snapshot } from "../snapshot.ts";

const SAMPLE_ROWS = 3000;
/** A column with more distinct values than this in the sample is a measure or an identifier. */
const MAX_SAMPLED_VALUES = SAMPLE_ROWS * 0.55;

/** The columns of a large snapshot that look like things to group and filter by, likeliest first. */
export async function findDimensions(
  connection: Connection,
  snapshot: Snapshot,
  rowid: string,
  pause: () => Promise<void>,
): Promise<string[]> {
  const found: { column: string; rank: number }[] = [];
  for (const column of snapshot.columns) {
    const affinity = snapshot.live.columns.get(column)?.affinity;
    if (affinity === "REAL" || column === integerKeyOf(snapshot)) continue;
    await pause();
    const values = sampledValues(connection, qualified(snapshot.name), quoteName(column), rowid);
    // Labels come before numbers; among either, more values make a more useful index.
    const rank = affinity === "TEXT" ? MAX_SAMPLED_VALUES + values : values;
    if (values > 1 && values <= MAX_SAMPLED_VALUES) found.push({ column, rank });
  }
  return found.sort((a, b) => b.rank - a.rank).map(({ column }) => column);
}

function sampledValues(connection: Connection, table: string, column: string, rowid: string) {
  const sql = `
    WITH RECURSIVE
      span(least, width) AS MATERIALIZED (
        SELECT min(${rowid}), 1.0 * (SELECT max(${rowid}) FROM ${table}) - min(${rowid}) FROM ${table}
      ),
      draws(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM draws WHERE n < ${SAMPLE_ROWS}),
      places(at) AS MATERIALIZED (
        SELECT least + width * (0.5 + random() / 1.85e19) FROM span, draws
      )
    SELECT count(DISTINCT (
      SELECT sampled.${column} FROM ${table} AS sampled WHERE sampled.${rowid} >= places.at LIMIT 1
    )) FROM places`;
  return Number(readValue(connection, sql));
}
