import assert from "node:assert/strict";
import { createCatalog } from "../../src/catalog/catalog.ts";
import { resolveLimits } from "../../src/config/limits.ts";
import { createPlanner } from "../../src/planner/planner.ts";

const COLUMNS = {
  t: ["a", "b", "c"],
  u: ["a", "b", "d"],
  v: ["a", "e"],
  orders: ["id", "customer_id", "total", "created"],
  "Order Details": ["Unit Price"],
  odd: ["oid", "rowid", "filter", "over", "window", "within", "constructor", "__proto__"],
};

export const catalog = createCatalog({
  tables: Object.entries(COLUMNS).map(([name, columns]) => ({
    name,
    columns: columns.map((column) => ({ name: column })),
  })),
  relationships: [],
  exclusions: [],
});

export const plannerWith = (limits = {}) => createPlanner(catalog, resolveLimits(limits));

const planner = plannerWith();

/** Plans a statement over the sample tables, supplying whichever of `:p` and `:q` it uses. */
export function plan(sql, supplied = ["p", "q"].filter((name) => sql.includes(`:${name}`))) {
  return planner.plan(sql, supplied);
}

/** Asserts that planning is refused as `invalid_request`, and returns the hint. */
export function hintOf(sql, supplied = undefined) {
  try {
    plan(sql, supplied);
  } catch (error) {
    assert.equal(error.label, "invalid_request", error.stack);
    return error.hint;
  }
  assert.fail(`not refused: ${sql.slice(0, 200)}`);
}
