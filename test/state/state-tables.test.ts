import assert from "node:assert/strict";
import fc from "fast-check";
import { EVERY_ROW } from "../../src/planner/plan.ts";
import { timeOrderedId } from "../../src/random-id.ts";
import { insertRows } from "../../src/state/insert-rows.ts";
import { createStateTables } from "../../src/state/state-tables.ts";
import { integer, nullable, publish, text } from "../../src/state/table-definition.ts";
import { seeded } from "../support/seeds.ts";
import { stateTest } from "../support/state.ts";

const BASE = 2n ** 60n;
const STEP = 250_000n;
// Times repeat, so that windows end among equal keys.
const ROWS = Array.from({ length: 2500 }, (_, index) => ({
  id: BigInt(index),
  at: BASE + BigInt(Math.floor(index / 3)) * STEP,
  label: ["a", "A", null][index % 3],
})).map((row) => ({ ...row, name: timeOrderedId(row.at) }));
const columns = { id: integer(""), at: integer(""), label: nullable(text("")), name: text("") };
const described = { description: "", from: ["weir.samples"], columns };
const PUBLISHED = [
  publish({
    ...described,
    name: "paged",
    paging: { table: "weir.samples", column: "at", id: "name" },
  }),
  publish({ ...described, name: "whole" }),
];

const COMPARE = {
  "=": (a, b) => a === b,
  "<>": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

function keeps(filter, row) {
  if (filter.kind === "and") return filter.terms.every((term) => keeps(term, row));
  if (filter.kind === "or") return filter.terms.some((term) => keeps(term, row));
  const value = row[filter.column];
  if (filter.kind === "null" || value === null) return filter.kind === "null" && value === null;
  if (filter.kind === "in") return filter.operands.includes(value);
  return filter.kind === "not_null" || COMPARE[filter.op](value, filter.operand);
}

const moment = fc.oneof(
  { weight: 5, arbitrary: fc.bigInt(-2n, 835n).map((steps) => BASE + steps * STEP) },
  { weight: 1, arbitrary: fc.constantFrom(-(2n ** 63n), 2n ** 63n - 1n) },
);
const name = fc.oneof(
  { weight: 5, arbitrary: fc.nat(ROWS.length - 1).map((index) => ROWS[index].name) },
  { weight: 1, arbitrary: fc.constantFrom("", "0".repeat(32), "f".repeat(32)) },
);
const { filter: filters } = fc.letrec((tie) => ({
  filter: fc.oneof(
    { maxDepth: 2 },
    fc
      .tuple(fc.constantFrom(...Object.keys(COMPARE)), moment)
      .map(([op, operand]) => ({ kind: "compare", column: "at", op, operand })),
    fc.array(moment, { minLength: 1 }).map((operands) => ({ kind: "in", column: "at", operands })),
    fc
      .tuple(fc.constantFrom("=", "<>"), name)
      .map(([op, operand]) => ({ kind: "compare", column: "name", op, operand })),
    fc.array(name, { minLength: 1 }).map((operands) => ({ kind: "in", column: "name", operands })),
    fc.constantFrom(
      { kind: "compare", column: "label", op: "=", operand: "a" },
      { kind: "null", column: "label" },
      { kind: "not_null", column: "label" },
    ),
    fc.record({
      kind: fc.constantFrom("and", "or"),
      terms: fc.array(tie("filter"), { maxLength: 3 }),
    }),
  ),
}));

stateTest("published state tables", async (store, t) => {
  const state = await store.open();
  const add = (tenant_id, rows) =>
    state.write(
      insertRows(
        "weir.samples",
        rows.map((row) => ({ tenant_id, ...row })),
      ),
    );
  await state.write([
    {
      sql: "CREATE TABLE weir.samples (tenant_id TEXT, id BIGINT, at BIGINT, label TEXT, name TEXT)",
    },
    { sql: "CREATE INDEX samples_by_time ON weir.samples (tenant_id, at)" },
  ]);
  await add("ours", ROWS);
  await add("theirs", ROWS.slice(0, 50));
  const open = createStateTables({
    state,
    tenant: "ours",
    published: PUBLISHED,
    async refresh() {},
  });

  async function batches(request, meanwhile = async () => {}) {
    const view = await open([request.table], new AbortController().signal);
    const found = [];
    try {
      const whole = { columns: ["id"], filter: EVERY_ROW, maxRows: 1e6, ...request };
      for await (const batch of view.rows(whole)) {
        found.push(batch);
        await meanwhile();
      }
      return found;
    } finally {
      await view.end();
    }
  }

  await t.test("any filter gives exactly the tenant's matching rows", () => {
    const table = fc.constantFrom("paged", "paged", "whole");
    const property = fc.asyncProperty(table, filters, async (table, filter) => {
      const ids = (await batches({ table, filter })).flat(2).sort((a, b) => Number(a - b));
      assert.deepEqual(
        ids,
        ROWS.filter((row) => keeps(filter, row)).map(({ id }) => id),
      );
    });
    return fc.assert(property, seeded(6, 120));
  });

  await t.test("batches are bounded, stop at maxRows, and may have no columns", async () => {
    for (const table of ["paged", "whole"]) {
      const found = await batches({ table, columns: [], maxRows: 2345 });
      assert.ok(found.every((batch) => batch.length <= 2000));
      assert.deepEqual(found.flat(), Array(2345).fill([]));
    }
  });

  await t.test("nothing unpublished can be named", async () => {
    const refusal = { reason: "source_unavailable" };
    await assert.rejects(batches({ table: "tokens" }), refusal);
    await assert.rejects(batches({ table: "paged", columns: ["secret"] }), refusal);
  });

  await t.test("rows committed during a read are not seen by it", async () => {
    const found = await batches({ table: "paged" }, () => add("ours", ROWS.slice(-1)));
    assert.ok(found.length > 1);
    assert.equal(found.flat().length, ROWS.length);
  });
});
