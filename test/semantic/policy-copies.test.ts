import assert from "node:assert/strict";
import { test } from "node:test";
import { addCaller, fieldNames, filter, scopeOf } from "../support/callers.ts";
import { deploy } from "../support/deployment.ts";
import { postgresTest } from "../support/postgres.ts";
import { series } from "../support/series.ts";

/** A fifth of the people and of their visits are `Near`. Neither table fits the budget whole. */
const schema = `
  CREATE TABLE people (id INTEGER PRIMARY KEY, handle TEXT UNIQUE, place TEXT);
  CREATE TABLE visits (
    id INTEGER PRIMARY KEY, person_id INTEGER, host_id INTEGER, handle TEXT, note TEXT, written TEXT,
    floor INTEGER
  );
  ${series(30_000)}
  INSERT INTO people SELECT i, 'é"' || i, CASE WHEN i % 5 = 0 THEN 'Near' ELSE 'near' END FROM n;
  INSERT INTO visits SELECT id, id, id, handle,
    CASE WHEN id % 5 = 0 THEN 'Off 5%' ELSE 'off 55' END,
    CASE WHEN id % 5 = 0 THEN '2026-01-31T20:00-05:00' ELSE '2026-02-01T00:30+01:00' END,
    id % 5
  FROM people;`;

const VISITS = {
  table: "visits",
  joins: {
    person: { table: "people", column: "person_id", references: "id" },
    host: { table: "people", column: "host_id", references: "id" },
    namesake: { table: "people", column: "handle", references: "handle" },
  },
  dimensions: {
    note: { column: "note", type: "text" },
    written: { column: "written", type: "timestamp" },
    floor: { column: "floor", type: "text" },
    place: { column: "person.place", type: "text" },
    host_place: { column: "host.place", type: "text" },
    namesake_place: { column: "namesake.place", type: "text" },
  },
  measures: { count: { aggregate: "count" } },
};

const config = { datasets: { visits: VISITS }, limits: { interactive: { source_rows: 13_000 } } };

const ON_ANY_SOURCE = {
  starts_with: [filter("note", "starts_with", "Off")],
  contains: [filter("note", "contains", "5%")],
  "thousands of integer keys": [filter("place", "eq", "Near")],
  "thousands of text keys": [filter("namesake_place", "contains", "N")],
  "a table that the request joins twice": [filter("note", "eq", "Off 5%"), "place", "host_place"],
};

const ON_SQLITE = {
  "a range of date text": [filter("written", "gte", "2026-02-01")],
  "a number that is read as text": [filter("floor", "eq", "0")],
};

async function checkPolicies(t, deployment, policies) {
  const caller = await addCaller(deployment, scopeOf("visits", []));
  for (const [kind, [policy, ...dimensions]] of Object.entries(policies)) {
    await t.test(kind, async () => {
      await caller.grant(scopeOf("visits", fieldNames(VISITS), [policy]));
      const rows = await caller.rows({ dataset: "visits", dimensions, measures: ["count"] });
      assert.deepEqual(rows, [[...dimensions.map(() => "Near"), 6000n]]);
    });
  }
}

test("rows outside a row policy count against no limit", async (t) => {
  await using deployment = await deploy({ schema, config });
  await checkPolicies(t, deployment, { ...ON_ANY_SOURCE, ...ON_SQLITE });
});

postgresTest("nor do they on PostgreSQL", async (database, t) => {
  await database.query(schema);
  await using deployment = await deploy({ source: database.url, config });
  await checkPolicies(t, deployment, ON_ANY_SOURCE);
});

test("a row policy loses no row of a join whose columns compare differently", async () => {
  const orders = {
    table: "orders",
    joins: {
      area: { table: "areas", column: "area_code", references: "code" },
      store: { table: "stores", column: "store_id", references: "id" },
    },
    dimensions: {
      area: { column: "area.label", type: "text" },
      store: { column: "store.label", type: "text" },
    },
    measures: { count: { aggregate: "count" } },
  };
  await using deployment = await deploy({
    schema: `
      CREATE TABLE areas (code TEXT COLLATE NOCASE PRIMARY KEY, label TEXT);
      CREATE TABLE stores (id INTEGER PRIMARY KEY, label TEXT);
      CREATE TABLE orders (area_code TEXT, store_id TEXT);
      INSERT INTO areas VALUES ('n', 'north');
      INSERT INTO stores VALUES (1, 'north');
      INSERT INTO orders VALUES ('n', '1'), ('N', '01');`,
    config: { datasets: { orders } },
  });
  for (const field of ["area", "store"]) {
    const scope = scopeOf("orders", ["count"], [filter(field, "eq", "north")]);
    const caller = await addCaller(deployment, scope);
    assert.deepEqual(await caller.rows({ dataset: "orders", measures: ["count"] }), [[2n]], field);
  }
});
