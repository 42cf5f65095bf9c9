import assert from "node:assert/strict";
import { test } from "node:test";
import { loadOptions } from "../../adapters/deployment/load-options.ts";
import { OPERATOR } from "../support/accounts.ts";
import { addCaller, fieldNames, filter, outcomeOf, scopeOf } from "../support/callers.ts";
import { deploy, refused, startInstance, writeSqlite } from "../support/deployment.ts";
import { ORDERS, SHOP } from "./shop.ts";

const dataset = "orders";
const counted = { dataset, measures: ["count"] };
const ALL = fieldNames(ORDERS);
const NORTH = [filter("region", "eq", "north")];

test("a grant's scope", async (t) => {
  await using deployment = await deploy(SHOP);
  const caller = await addCaller(deployment, scopeOf(dataset, []));
  const countUnder = async (policy, request = {}, who = caller) => {
    await who.grant(scopeOf(dataset, ALL, policy));
    return Number((await who.rows({ ...counted, ...request }))[0][0]);
  };

  await t.test("discovery with a one-field grant shows only that field", async () => {
    await caller.grant(scopeOf(dataset, ["colour"], NORTH));
    assert.deepEqual(await caller.call("data__catalog"), {
      datasets: [
        {
          name: dataset,
          description: "One row per order.",
          profile: "interactive",
          row_restricted: true,
          dimensions: [{ name: "colour", type: "text" }],
          measures: [],
        },
      ],
      reports: [],
    });
  });

  await t.test("a field outside the grant fails as one that does not exist", async () => {
    await caller.grant(scopeOf(dataset, ["count", "colour", "note"], NORTH));
    const uses = [
      (field) => ({ ...counted, dimensions: [field] }),
      (field) => ({ ...counted, dimensions: [`${field}:day`] }),
      (field) => ({ dataset, measures: [field] }),
      (field) => ({ ...counted, filters: [filter(field, "contains", "x")] }),
      (field) => ({ dataset, dimensions: ["colour"], order_by: [{ field }] }),
    ];
    for (const tool of ["data__query", "data__explain_query"]) {
      for (const use of uses) {
        const missing = await outcomeOf(caller.call(tool, use("no_such_field")));
        assert.equal(missing.label, "invalid_request");
        for (const hidden of ["region", "regio", "placed_at", "revenue", "note"]) {
          assert.deepEqual(await outcomeOf(caller.call(tool, use(hidden))), missing);
        }
      }
    }
  });

  await t.test("a report exists only for those who may use all of its fields", async () => {
    await caller.grant(scopeOf(dataset, ["region", "revenue", "number", "count", "note"]));
    const { reports } = await caller.call("data__catalog");
    assert.deepEqual(
      reports.map(({ name }) => name),
      ["revenue_by_region"],
    );
    const missing = await outcomeOf(caller.query({ report: "no_such_report" }));
    for (const report of ["latest", "mine", "notes"]) {
      assert.deepEqual(await outcomeOf(caller.query({ report })), missing);
    }
    const filters = [filter("colour", "eq", "red")];
    await refused(caller.query({ report: "revenue_by_region", filters }), "invalid_request");
  });

  await t.test("content needs its own permission, also through a measure", async () => {
    const request = { dataset, measures: ["last_note"] };
    await caller.grant(scopeOf(dataset, ALL));
    await refused(caller.query(request), "invalid_request");
    await caller.grant(scopeOf(dataset, ALL, [], { content: true }));
    assert.deepEqual(await caller.rows(request), [["axb"]]);
  });

  await t.test("a row policy applies before aggregation, and no filter widens it", async () => {
    assert.equal(await countUnder(NORTH), 2);
    assert.equal(await countUnder(NORTH, { filters: [filter("region", "ne", "north")] }), 0);
    assert.equal(await countUnder(NORTH, { filters: [filter("region", "is_null")] }), 0);
    assert.deepEqual(await caller.rows({ report: "revenue_by_region" }), [["north", 0.3]]);
  });

  await t.test("in a row policy, ne and not_in leave NULL out", async () => {
    assert.equal(await countUnder([filter("colour", "ne", "red")]), 2);
    assert.equal(await countUnder([filter("region", "not_in", "north")]), 1);
  });

  await t.test("a request's zone does not move a row policy", async () => {
    const february = [filter("placed_at", "gte", "2026-02-01")];
    assert.equal(await countUnder(february, { timezone: "Pacific/Kiritimati" }), 3);
  });

  await t.test("$principal.email is the caller's, and for a service matches nothing", async () => {
    const person = await addCaller(deployment, scopeOf(dataset, ALL), "dev-001@example.com");
    assert.deepEqual(await person.rows({ report: "mine" }), [[2n]]);
    assert.equal(await countUnder([filter("email", "eq", "$principal.email")], {}, person), 2);
    for (const op of ["eq", "ne", "in", "not_in", "gte", "contains", "starts_with"]) {
      assert.equal(await countUnder([filter("email", op, "$principal.email")]), 0, op);
    }
  });

  await t.test("a policy that does not fit the config allows nothing", async () => {
    const policies = [
      filter("removed_field", "eq", "north"),
      filter("revenue", "gt", "0"),
      filter("number", "eq", "north"),
      filter("email", "ne", "$principal.emial"),
    ];
    for (const policy of policies) {
      await caller.grant(scopeOf(dataset, ALL, [policy]));
      for (const tool of ["data__query", "data__explain_query"]) {
        await refused(caller.call(tool, counted), "access_denied", /no longer fits/);
      }
    }
  });

  await t.test("explain shows fields, scope and limits, and no hidden field", async () => {
    const policy = [...NORTH, filter("colour", "not_null")];
    await caller.grant(scopeOf(dataset, ["colour", "placed_at", "count"], policy));
    const explanation = await caller.call("data__explain_query", {
      ...counted,
      dimensions: ["placed_at:week"],
      filters: [filter("placed_at", "gte", "2026-07-01")],
      timezone: "Europe/Berlin",
    });
    assert.deepEqual(explanation, {
      dataset,
      grouped: true,
      columns: [
        { name: "placed_at:week", type: "timestamp", kind: "dimension", grain: "week" },
        { name: "count", type: "integer", kind: "measure", aggregate: "count" },
      ],
      filters: [
        {
          field: "placed_at",
          type: "timestamp",
          op: "gte",
          values: ["2026-07-01T00:00:00+02:00"],
          applies: "to_rows",
        },
      ],
      order_by: [{ field: "placed_at:week", direction: "asc" }],
      timezone: "Europe/Berlin",
      scope: {
        fields: ["colour", "placed_at", "count"],
        content: false,
        row_restricted: true,
        row_policy: [filter("colour", "not_null")],
      },
      limits: {
        limit: 50,
        profile: "interactive",
        maximum_source_rows: 100_000,
        maximum_runtime_seconds: 5,
      },
    });
  });

  await t.test("datasets need the query capability", async () => {
    await caller.grant(scopeOf(dataset, ALL, [], { capabilities: ["discover"] }));
    await refused(caller.query(counted), "access_denied");
    await refused(caller.query({ report: "latest" }), "access_denied");
    await refused(caller.call("data__explain_query", counted), "access_denied");
  });

  await t.test("admin_sql opens no dataset, and no scope narrows it", async () => {
    const { accounts, grants } = deployment.services.access;
    const asAdministrator = (input) =>
      deployment.weir.callTool(deployment.token, "data__query", input);
    await refused(asAdministrator(counted), "access_denied");
    const { id } = await accounts.find(deployment.email);
    const capabilities = ["query", "admin_sql"];
    await grants.set(OPERATOR, id, scopeOf(dataset, ["count"], NORTH, { capabilities }));
    await refused(asAdministrator({ dataset, dimensions: ["colour"] }), "invalid_request");
    assert.equal((await asAdministrator(counted)).rows[0][0].value, "2");
    assert.deepEqual(await deployment.rows("SELECT count(hue) FROM sales"), [[5n]]);
  });

  await t.test("a scope that is narrowed while a query runs releases no rows", async () => {
    await caller.grant(scopeOf(dataset, ALL));
    const options = await loadOptions({ config: deployment.configFile, env: {} });
    const startEngine = (settings) => {
      const engine = options.startEngine(settings);
      const run = async (...job) => {
        const result = await engine.run(...job);
        await caller.grant(scopeOf(dataset, ALL, NORTH));
        return result;
      };
      return { run, close: () => engine.close() };
    };
    await using other = await startInstance(deployment.configFile, caller.token, { startEngine });
    await refused(other.weir.callTool(caller.token, "data__query", counted), "access_denied");
  });
});

test("limits tell nothing about rows outside a row policy", async (t) => {
  const limits = { interactive: { source_rows: 30 } };
  await using deployment = await deploy({ ...SHOP, config: { ...SHOP.config, limits } });
  writeSqlite(
    deployment.sourcePath,
    `WITH RECURSIVE n (i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 199)
     INSERT INTO buyers SELECT i, 'hidden@example.com', 's', 'x' FROM n;
     INSERT INTO sales SELECT id, id, 'green', 'hidden', 1, 0 FROM buyers WHERE id >= 100;
     UPDATE sales SET memo = hex(zeroblob(70000)) WHERE id = 100;
     INSERT INTO areas VALUES ('w', hex(zeroblob(70000)));`,
  );
  const caller = await addCaller(deployment, scopeOf(dataset, []));
  const guesses = [
    ["colour", "green", "mauve"],
    ["email", "hidden@example.com", "nobody@example.com"],
    ["number", "100", "1000"],
    ["region", "south", "east"],
  ];
  const policies = {
    "on the dataset's table": [filter("number", "lte", "2")],
    "on a joined table": NORTH,
    "on both": [...NORTH, filter("price", "gt", "0")],
    "on the start of a text": [filter("note", "starts_with", "HIDDEN")],
    "that the source cannot apply": [filter("region", "is_null")],
  };
  for (const [kind, policy] of Object.entries(policies)) {
    await t.test(`a right guess and a wrong one look alike under a policy ${kind}`, async () => {
      await caller.grant(scopeOf(dataset, ALL, policy, { content: true }));
      for (const [field, right, wrong] of guesses) {
        const guess = (value) =>
          outcomeOf(
            caller.query({ dataset, dimensions: ["note"], filters: [filter(field, "eq", value)] }),
          );
        assert.deepEqual(await guess(right), await guess(wrong), field);
      }
    });
  }

  await t.test("rows outside the policy are not copied, from any table", async () => {
    for (const policy of Object.values(policies).slice(0, 3)) {
      await caller.grant(scopeOf(dataset, ALL, policy, { content: true }));
      const result = await caller.query({ dataset, dimensions: ["note", "email", "region"] });
      assert.equal(result.rows.length, 2);
      assert.equal(result.evidence.rows_examined, null);
    }
  });

  await t.test("a filter narrows the copy together with the policy", async () => {
    await caller.grant(scopeOf(dataset, ALL, [filter("colour", "eq", "green")]));
    const { hint } = await refused(
      caller.query(counted),
      "limit_exceeded: source_read/source_rows",
    );
    assert.doesNotMatch(hint, /sales|SQL|WHERE|profile/);
    assert.deepEqual(await caller.rows({ ...counted, filters: [filter("number", "lt", "110")] }), [
      [10n],
    ]);
  });
});
