import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { addCaller, fieldNames, outcomeOf, scopeOf } from "../support/callers.ts";
import { deploy, plainRows, writeSqlite } from "../support/deployment.ts";
import { postgresTest } from "../support/postgres.ts";
import { seeded } from "../support/seeds.ts";
import { datasetRow, MEASURES, ORDERS, SHOP_SCHEMA, scenarios, shopData } from "./random-shop.ts";
import { evaluate, isInPolicy } from "./reference-evaluator.ts";

const config = { datasets: { orders: ORDERS } };
const runs = (usual) => ({ ...seeded(4, usual), endOnFailure: true });

const asSent = (filters) =>
  filters.map((filter) => ({ ...filter, values: filter.values.map(({ text }) => text) }));

/** The same tables for a caller under `policy`, and different ones for anybody else. */
function changedOutside(policy, tables, others) {
  const inside = tables.orders.filter((order) => isInPolicy(datasetRow(order, tables), policy));
  const keep = (name, ids) =>
    tables[name].map((row, index) => (ids.includes(BigInt(index + 1)) ? row : others[name][index]));
  const personIds = inside.flatMap((order) => [order.buyer_id, order.seller_id]);
  const regionIds = personIds.map((id) => tables.people[Number(id ?? 0) - 1]?.region_id);
  const joined = { people: keep("people", personIds), regions: keep("regions", regionIds) };
  const outside = others.orders.filter((order) => !isInPolicy(datasetRow(order, joined), policy));
  return { ...joined, orders: [...outside, ...inside] };
}

async function checkScenarios(deployment, write, settings) {
  const caller = await addCaller(deployment, scopeOf("orders", []));
  let rowsCompared = 0;
  const holds = async ({ tables, others, withheld, content, policy, requests }) => {
    const granted = fieldNames(ORDERS).filter((name) => !withheld.includes(name));
    await caller.grant(scopeOf("orders", granted, asSent(policy), { content }));
    const send = (request) =>
      outcomeOf(caller.query({ ...request, filters: asSent(request.filters) }));
    await write(shopData(tables));
    const rows = tables.orders.map((order) => datasetRow(order, tables));
    const outcomes = [];
    for (const request of requests) {
      const outcome = await send(request);
      outcomes.push(outcome);
      const { dimensions, measures, filters, order_by } = request;
      const isAllowed = [
        ...dimensions,
        ...measures,
        ...[...filters, ...order_by].map((each) => each.field),
      ]
        .map((name) => name.split(":")[0])
        .every((name) => granted.includes(name) && (content || name !== "note"));
      const context = fc.stringify({ request, policy, hint: outcome.hint });
      assert.equal(outcome.label, isAllowed ? undefined : "invalid_request", context);
      if (!isAllowed) continue;
      assert.deepEqual(
        { rows: plainRows(outcome), truncated: outcome.truncated, context },
        { ...evaluate(rows, MEASURES, request, policy), context },
      );
      assert.equal(outcome.evidence.rows_examined === null, policy.length > 0);
      rowsCompared += outcome.rows.length;
    }
    if (policy.length === 0) return;
    await write(shopData(changedOutside(policy, tables, others)));
    for (const [index, request] of requests.entries()) {
      assert.deepEqual(await send(request), outcomes[index]);
    }
  };
  await fc.assert(fc.asyncProperty(scenarios, holds), settings);
  assert.ok(rowsCompared > settings.numRuns * 4, "most requests should have rows to compare");
}

test("random requests and grants match an independent evaluation, whatever lies outside the policy", async () => {
  await using deployment = await deploy({ schema: SHOP_SCHEMA, config });
  await checkScenarios(deployment, (sql) => writeSqlite(deployment.sourcePath, sql), runs(60));
});

postgresTest("random requests and grants give the same answers on PostgreSQL", async (database) => {
  await database.query(SHOP_SCHEMA);
  await using deployment = await deploy({ source: database.url, config });
  await checkScenarios(deployment, (sql) => database.query(sql), runs(25));
});
