import assert from "node:assert/strict";
import { test } from "node:test";
import { VARIABLES } from "../../src/governance/policy-names.ts";
import { addAccount } from "../support/accounts.ts";
import { deploy } from "../support/deployment.ts";
import { STAFF } from "../support/governance.ts";

/** The paths in `value` that a condition would be told do not exist. */
function unknownPaths(value, known) {
  if (known?.element) return value.flatMap((element) => unknownPaths(element, known.element));
  if (!known?.fields) return [];
  return Object.entries(value).flatMap(([field, inner]) =>
    known.fields.has(field)
      ? unknownPaths(inner, known.fields.get(field))
      : `${known.name}.${field}`,
  );
}

test("conditions may name all that the tools take and return", async (t) => {
  const query = { dataset: "staff", dimensions: ["hired:year"], measures: ["count"] };
  const staff = {
    table: "staff",
    dimensions: {
      hired: { column: "id", type: "timestamp", unit: "unix_seconds", content: true },
    },
    measures: { count: { aggregate: "count", description: "People." } },
  };
  await using site = await deploy({
    schema: STAFF,
    config: {
      datasets: { staff },
      reports: { coaching_context: { description: "Hires.", query } },
      approvals: { max_pending: 1 },
    },
  });
  const { token } = await addAccount(site.services, "dev-002@example.com", "admin", {
    capabilities: ["discover", "query", "admin_sql"],
    content: true,
    datasets: [{ dataset: "staff", fields: ["hired", "count"], row_policy: [] }],
  });
  const { access, gateway } = site.services;

  await t.test("arguments", async () => {
    const tools = gateway.list(await access.authenticate(token), "admin");
    const taken = new Set(tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties)));
    const { fields } = VARIABLES.get("request").fields.get("arguments");
    assert.deepEqual(new Set(fields.keys()), taken);
  });

  await t.test("responses", async () => {
    const page = (section) => ["data__catalog", { schema: "admin_sql", section, limit: 1 }];
    const calls = [
      ["data__query", { sql: "SELECT 1" }],
      ["data__query", query],
      ["data__explain_query", query],
      ["data__coaching_context", {}],
      ["data__approvals", {}],
      ["data__catalog", {}],
      ...["tables", "relationships", "exclusions"].map(page),
    ];
    for (const [name, input] of calls) {
      const call = { credential: token, route: "admin", name, arguments: input };
      assert.deepEqual(unknownPaths(await gateway.call(call), VARIABLES.get("response")), [], name);
    }
  });
});
