import assert from "node:assert/strict";
import { test } from "node:test";
import { NS_PER_SECOND, systemClock } from "../../src/clock.ts";
import { addCaller, fieldNames, filter, scopeOf } from "../support/callers.ts";
import { deploy, refused, writeSqlite } from "../support/deployment.ts";
import { ORDERS, SHOP } from "./shop.ts";

const dataset = "orders";

test("semantic and prepared requests", async (t) => {
  await using deployment = await deploy(SHOP);
  const scope = scopeOf(dataset, fieldNames(ORDERS), [], { content: true });
  const caller = await addCaller(deployment, scope);
  const numbers = async (filters, rest = {}) =>
    (await caller.rows({ dataset, dimensions: ["number"], filters, ...rest })).flat().map(Number);

  await t.test("a result has typed cells, named columns and evidence", async () => {
    const { query_id, ...result } = await caller.query({ dataset, measures: ["count", "revenue"] });
    assert.match(query_id, /^[0-9a-f]{32}$/);
    assert.deepEqual(result, {
      columns: [
        { name: "count", type: "integer" },
        { name: "revenue", type: "real", unit: "USD" },
      ],
      rows: [
        [
          { type: "integer", value: "6" },
          { type: "real", value: 7.3 },
        ],
      ],
      truncated: false,
      evidence: {
        rows_examined: 6,
        row_restricted: false,
        dataset,
        profile: "interactive",
        timezone: "UTC",
      },
    });
  });

  await t.test("chained joins keep rows whose reference is NULL or dangling", async () => {
    assert.deepEqual(await caller.rows({ dataset, dimensions: ["region"], measures: ["count"] }), [
      [null, 3n],
      ["north", 2n],
      ["south", 1n],
    ]);
    assert.deepEqual(await numbers([filter("region", "is_null")]), [4, 5, 6]);
    assert.deepEqual(await numbers([filter("region", "ne", "north")]), [3, 4, 5, 6]);
  });

  await t.test("micro-dollars add up exactly, and are filtered in dollars", async () => {
    const north = { dataset, measures: ["revenue"], filters: [filter("region", "eq", "north")] };
    assert.deepEqual(await caller.rows(north), [[0.3]]);
    assert.deepEqual(await numbers([filter("price", "in", "0.1", "0.2000001", "4")]), [1, 5]);
    assert.deepEqual(await numbers([filter("price", "lt", "0.1000001")]), [1]);
    assert.deepEqual(await numbers([filter("price", "gt", "-1e30")]), [1, 2, 3, 4, 5]);
  });

  await t.test("ne and not_in keep NULL", async () => {
    assert.deepEqual(await numbers([filter("colour", "ne", "red")]), [2, 3, 6]);
    assert.deepEqual(await numbers([filter("colour", "not_in", "red", "blue")]), [3]);
  });

  await t.test("text is matched as it is written", async () => {
    assert.deepEqual(await numbers([filter("note", "contains", "50%")]), [1]);
    assert.deepEqual(await numbers([filter("note", "contains", "a_b")]), [3]);
    assert.deepEqual(await numbers([filter("note", "starts_with", "off")]), []);
    assert.deepEqual(await numbers([filter("note", "eq", "' OR 1 = 1 --")]), []);
    assert.deepEqual(await numbers([filter("email", "eq", "$principal.email")]), []);
  });

  await t.test("the zone sets grains, and times written without an offset", async () => {
    const byMonth = { dataset, dimensions: ["placed_at:month"], measures: ["count"] };
    const counts = async (timezone) => (await caller.rows({ ...byMonth, timezone })).join(" ");
    assert.equal(await counts("UTC"), ",1 2026-01-01,2 2026-02-01,2 2026-03-01,1");
    assert.equal(await counts("Europe/Berlin"), ",1 2026-01-01,1 2026-02-01,3 2026-03-01,1");
    const berlin = { timezone: "Europe/Berlin" };
    assert.deepEqual(await numbers([filter("placed_at", "lt", "2026-02-01")], berlin), [1]);
    assert.deepEqual(
      await numbers([filter("placed_at", "lt", "2026-02-01T00:00Z")], berlin),
      [1, 2],
    );
    assert.deepEqual(await numbers([filter("placed_at", "gt", "now+5000w")]), []);
  });

  await t.test("filters reach the source in the column's unit", async () => {
    const examined = async (...filters) =>
      (await caller.query({ dataset, measures: ["count"], filters })).evidence.rows_examined;
    assert.equal(await examined(filter("placed_at", "gte", "2026-02-01T00:00:00.5Z")), 2);
    assert.equal(await examined(filter("price", "gte", "2")), 2);
    assert.equal(await examined(filter("colour", "eq", "blue")), 2);
  });

  await t.test("a filter on a measure tests groups, not rows", async () => {
    const request = {
      dataset,
      dimensions: ["colour"],
      measures: ["count"],
      filters: [filter("revenue", "gte", "1")],
      order_by: [{ field: "revenue", direction: "desc" }],
    };
    assert.deepEqual(await caller.rows(request), [
      ["red", 3n],
      [null, 1n],
    ]);
  });

  await t.test("without a measure, rows are listed up to the limit", async () => {
    const list = (limit) => caller.query({ dataset, dimensions: ["colour"], limit });
    assert.equal((await list(6)).rows.length, 6);
    assert.equal((await list(6)).truncated, false);
    assert.equal((await list(5)).truncated, true);
  });

  await t.test("a report has its own order, limit and zone, and takes more filters", async () => {
    assert.deepEqual(await caller.rows({ report: "latest" }), [[6n], [4n]]);
    const filters = [filter("placed_at", "lt", "2026-02-01")];
    assert.deepEqual(await caller.rows({ report: "latest", filters, limit: 5 }), [[1n]]);
  });

  await t.test("the largest request that the limits allow runs", async () => {
    const values = Array.from({ length: 240 }, (_, index) => String(index + 3));
    const grains = ["hour", "day", "week", "month", "quarter", "year"];
    const { rows } = await caller.query({
      dataset,
      dimensions: grains.map((grain) => `placed_at:${grain}`),
      measures: ["count"],
      filters: Array.from({ length: 32 }, (_, index) =>
        index < 4 ? filter("number", "not_in", ...values) : filter("note", "contains", "off"),
      ),
      timezone: "Europe/London",
    });
    assert.equal(rows.length, 2);
  });

  await t.test("a request that does not fit is refused with the place and the cure", async () => {
    const counted = { dataset, measures: ["count"] };
    const where = (...filters) => ({ ...counted, filters });
    const cases = [
      [{ dataset }, /at least one dimension or measure/],
      [{ measures: ["count"] }, /one of sql, dataset or report/],
      [{ ...counted, profile: "report" }, /does not take profile/],
      [{ ...counted, report: "latest" }, /does not take (dataset|measures)/],
      [{ report: "latest", timezone: "UTC" }, /does not take timezone/],
      [{ report: "lates" }, /Did you mean latest/],
      [{ report: "constructor" }, /No such report/],
      [{ ...counted, dataset: "__proto__" }, /No such dataset/],
      [{ ...counted, limit: 101 }, /1 to 100/],
      [{ ...counted, timezone: "Mars/Olympus" }, /^timezone: .*IANA/],
      [{ ...counted, dimensions: "colour" }, /^dimensions: .*array/],
      [{ ...counted, dimensions: ["color"] }, /^dimensions\[0\]: .*Did you mean colour/],
      [{ ...counted, dimensions: ["colour", "colour"] }, /listed twice/],
      [{ ...counted, dimensions: ["revenue"] }, /belongs in measures/],
      [{ ...counted, dimensions: ["colour:day"] }, /takes no grain/],
      [{ ...counted, dimensions: ["placed_at:minute"] }, /hour, day, week/],
      [{ ...counted, order_by: [{ field: "colour" }] }, /Add colour/],
      [{ ...counted, order_by: [{ field: "count", direction: "up" }] }, /asc, desc/],
      [{ dataset, dimensions: ["colour"], filters: [filter("count", "gt", "1")] }, /lists rows/],
      [where(filter("colour", "in")), /^filters\[0\].values: in takes at least one/],
      [where({ field: "note", op: "contains" }), /exactly one value/],
      [where(filter("colour", "eq", "red", "blue")), /exactly one value/],
      [where(filter("colour", "is_null", "red")), /takes no values/],
      [where(filter("colour", "like", "red")), /^filters\[0\].op/],
      [where({ field: "colour", op: "not_null", value: "x" }), /takes only field, op, values/],
      [where(filter("number", "contains", "1")), /number takes: eq/],
      [where(filter("number", "eq", 1)), /string/],
      [where(filter("number", "eq", "1.5")), /whole number/],
      [where(filter("price", "eq", "")), /takes a number/],
      [where(filter("price", "eq", "1e999")), /takes a number/],
      [where(filter("colour", "eq", "a\0b")), /NUL/],
      [where(filter("placed_at", "gt", "2026-02-30")), /takes a time/],
      [where(filter("placed_at", "gt", "1769904000")), /takes a time/],
      [where(filter("placed_at:day", "eq", "2026-02-01")), /no grain/],
      [where(filter("number", "in", ...Array(1001).fill("1"))), /at most 1000/],
      [where(...Array(2).fill(filter("number", "in", ...Array(501).fill("1")))), /1000 values/],
      [where(...Array(33).fill(filter("colour", "not_null"))), /at most 32/],
    ];
    for (const [request, hint] of cases) {
      await refused(caller.query(request), "invalid_request", hint);
    }
  });

  await t.test("each call leaves its mode, template and receipts", async () => {
    const semantic = await caller.query({ dataset, measures: ["count"] });
    const prepared = await caller.query({ report: "latest" });
    const evidence = ({ query_id }) =>
      deployment.rows(`
        SELECT e.mode, e.template, e.profile, r.outcome
        FROM data_query_executions e JOIN data_query_receipts r USING (tenant_id, query_id)
        WHERE query_id = '${query_id}' AND r.outcome IS NOT NULL`);
    assert.deepEqual(await evidence(semantic), [["semantic", null, "interactive", "bounded"]]);
    assert.deepEqual(await evidence(prepared), [["prepared", "latest", "interactive", "bounded"]]);
  });

  await t.test(
    "a failure's hint names no table or column, and explain reads no source",
    async () => {
      writeSqlite(deployment.sourcePath, "ALTER TABLE sales DROP COLUMN hue");
      const request = { dataset, dimensions: ["colour"] };
      const { hint } = await refused(caller.query(request), "unavailable");
      assert.doesNotMatch(hint, /sales|hue/);
      assert.equal((await caller.call("data__explain_query", request)).columns[0].type, "text");
    },
  );
});

test("a repeated request follows the clock, in its relative times and its grant's expiry", async () => {
  const DAY = 86_400n * NS_PER_SECOND;
  let now = BigInt(Date.UTC(2026, 1, 20) / 1000) * NS_PER_SECOND;
  const clock = { ...systemClock, now: () => now };
  await using deployment = await deploy({ ...SHOP, options: { clock } });
  const caller = await addCaller(deployment, scopeOf(dataset, ["count", "placed_at"]));
  const all = { dataset, measures: ["count"] };
  const recent = { ...all, filters: [filter("placed_at", "gte", "now-1w")] };
  assert.deepEqual([await caller.rows(all), await caller.rows(recent)], [[[6n]], [[2n]]]);
  now += 10n * DAY;
  assert.deepEqual(await caller.rows(recent), [[1n]]);
  now += 400n * DAY;
  await refused(caller.query(all), "access_denied", /expired/);
});

test("limits on callers' SQL do not limit datasets", async () => {
  const limits = { sql_bytes: 20, parameters: 0, expression_depth: 1 };
  await using deployment = await deploy({ ...SHOP, config: { ...SHOP.config, limits } });
  const caller = await addCaller(deployment, scopeOf(dataset, ["count", "colour"]));
  const filters = [filter("colour", "ne", "red")];
  assert.deepEqual(await caller.rows({ dataset, measures: ["count"], filters }), [[3n]]);
});
