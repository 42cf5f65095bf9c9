/**
 * Gives a store's manager revenue by month and film rating on the Pagila sample database, and
 * compares it with PostgreSQL's own answer. It loads Pagila into a throwaway cluster.
 *
 *   node --import tsx bench/semantic-pagila.ts FOLDER
 *
 * FOLDER holds `pagila-schema.sql` and `pagila-data.sql`.
 */
import assert from "node:assert/strict";
import process from "node:process";
import { parse } from "yaml";
import { addCaller, filter, scopeOf } from "../test/support/callers.ts";
import { deploy } from "../test/support/deployment.ts";
import { createDatabase, startCluster } from "../test/support/postgres.ts";
import { loadPagila } from "./support/sample-databases.ts";

const ADDED_CONFIG = `datasets:
  payments:
    table: payment
    joins:
      rental: { table: rental, column: rental_id, references: rental_id }
      copy: { table: inventory, column: rental.inventory_id, references: inventory_id }
      film: { table: film, column: copy.film_id, references: film_id }
    dimensions:
      paid_at: { column: payment_date, type: timestamp }
      rating: { column: film.rating, type: text }
      store: { column: copy.store_id, type: integer }
    measures:
      revenue: { aggregate: sum, column: amount, round: 2, unit: USD }`;

const EXPECTED = `
  SELECT to_char(payment_date AT TIME ZONE $2, 'YYYY-MM-01') AS month,
         rating::text, sum(amount)::text AS revenue
  FROM payment JOIN rental USING (rental_id) JOIN inventory USING (inventory_id)
    JOIN film USING (film_id)
  WHERE store_id = $1
  GROUP BY 1, 2
  ORDER BY 1, 2`;

async function compare(folder) {
  await using cluster = await startCluster();
  await using database = await createDatabase(cluster.url);
  loadPagila(database.url, folder);
  await using deployment = await deploy({ source: database.url, config: parse(ADDED_CONFIG) });
  console.log(`${ADDED_CONFIG.split("\n").length} lines added to the drafted config.`);

  for (const store of ["1", "2"]) {
    const policy = [filter("store", "eq", store)];
    const scope = scopeOf("payments", ["paid_at", "rating", "revenue"], policy);
    const manager = await addCaller(deployment, scope, `manager-${store}@example.com`);
    for (const timezone of ["UTC", "America/Edmonton", "Australia/Adelaide"]) {
      const dimensions = ["paid_at:month", "rating"];
      const rows = await manager.rows({
        dataset: "payments",
        dimensions,
        measures: ["revenue"],
        timezone,
      });
      const expected = await database.query(EXPECTED, [store, timezone]);
      assert.ok(rows.length > 0);
      assert.deepEqual(
        rows,
        expected.rows.map(({ month, rating, revenue }) => [month, rating, Number(revenue)]),
      );
      console.log(
        `Store ${store}, ${timezone}: ${rows.length} rows equal PostgreSQL's to the cent.`,
      );
    }
  }
}

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Give the folder that holds the Pagila scripts.");
await compare(folder);
