import assert from "node:assert/strict";
import Database from "libsql";
import { fromTypedValue, toTypedValue } from "../../src/values/typed-value.ts";
import { typed } from "./deployment.ts";
import { randomQuery, schemaSql } from "./random-sql.ts";
import { seeded } from "./seeds.ts";

const { seed, numRuns } = seeded(1, 1);
/** Each run has a seed, and tables, of its own. */
export const SEEDS = Array.from({ length: numRuns }, (_, run) => seed + run);

const QUERIES = 100;
const MAX_ROWS = 3000;

/** What {@link compareRandomQueries} needs of a deployment. */
export const ROOMY = {
  publishAll: true,
  config: { "limits.result_rows": MAX_ROWS, "limits.interactive.runtime_seconds": 60 },
};

/** Rows in a fixed order, with each value's type. */
const canonical = (rows) => rows.map((row) => JSON.stringify(row.map(toTypedValue))).sort();

function plainDatabase(sql) {
  const database = new Database(":memory:");
  database.exec(sql);
  return ({ sql, parameters }) => {
    const bound = Object.entries(parameters).map(([name, value]) => [
      name,
      value instanceof Uint8Array ? Buffer.from(value) : value,
    ]);
    try {
      const rows = database.prepare(sql).safeIntegers().raw().all(Object.fromEntries(bound));
      return canonical(rows.map((row) => row.map(plainValue)));
    } catch {
      return undefined;
    }
  };
}

const plainValue = (value) => (value instanceof ArrayBuffer ? new Uint8Array(value) : value);

/**
 * Asserts that `weir` answers random queries over each of `schemas` (lists of tables, as from
 * `randomTables`) as plain libSQL does. Returns how many were compared.
 */
export async function compareRandomQueries(weir, random, schemas, mayRefuse = () => false) {
  const all = schemas.flat();
  const onSource = plainDatabase(schemaSql(all));
  // Which of several equal values stands for a group depends on the order in which rows are met.
  // A query whose answer changes with that order or with the query plan has no single right one.
  const onRearranged = [
    schemaSql(all, { bare: true, reversed: true }),
    `PRAGMA automatic_index = OFF; ${schemaSql(all, { bare: true })}`,
  ].map(plainDatabase);

  const counts = { compared: 0, withRows: 0, narrowed: 0 };
  for (const tables of schemas) {
    for (let i = 0; i < QUERIES; i++) {
      const query = randomQuery(random, tables);
      const expected = onSource(query);
      if (!expected || expected.length > MAX_ROWS) continue;
      if (onRearranged.some((run) => String(run(query)) !== String(expected))) continue;

      const about = `${query.sql}\n${JSON.stringify(typed(query.parameters))}\n${schemaSql(tables)}`;
      const result = await weir
        .query(query.sql, { parameters: typed(query.parameters), limit: MAX_ROWS })
        .catch((error) => assert.ok(mayRefuse(error), `${error.label}: ${error.hint}\n${about}`));
      if (!result) continue;
      const rows = result.rows.map((row) => row.map(fromTypedValue));
      assert.deepEqual(canonical(rows), expected, about);

      const named = tables.filter(({ name }) => result.source_tables.includes(name));
      counts.compared++;
      if (rows.length === 0) continue;
      counts.withRows++;
      if (result.source_rows < named.flatMap((table) => table.rows).length) counts.narrowed++;
    }
  }
  assert.ok(counts.compared > schemas.length * QUERIES * 0.7, "most queries have one right answer");
  assert.ok(counts.withRows > counts.compared * 0.3, "many answers have rows");
  assert.ok(counts.narrowed > counts.withRows * 0.25, "many of those copied only some rows");
  return counts;
}
