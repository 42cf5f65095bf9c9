import assert from "node:assert/strict";
import { test } from "node:test";
import { quoteName } from "../../src/values/text.ts";
import { OPERATOR } from "../support/accounts.ts";
import { deploy, refused } from "../support/deployment.ts";

const ODD_NAMES = ["q]1", "it's", "Order Details", 'say "hi"', "a.b", "__proto__", "010", "größe"];

const SCHEMA = `
  CREATE TABLE customers (id INTEGER PRIMARY KEY, region TEXT NOT NULL, api_key TEXT);
  CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, status TEXT,
    "2024" INTEGER, doubled INTEGER AS ("2024" * 2)
  );
  INSERT INTO orders VALUES (1, NULL, 'open', 21);
  CREATE TABLE login_tokens (value TEXT);
  CREATE VIEW open_orders AS SELECT id FROM orders WHERE status = 'open';
  CREATE VIEW broken AS SELECT gone FROM orders;
  ${ODD_NAMES.map(quoteName)
    .map((name) => `CREATE TABLE ${name} (${name} TEXT); INSERT INTO ${name} VALUES ('x');`)
    .join("\n")}`;

const CONFIG = {
  "limits.report.source_rows": 2_000_000,
  "tables.orders.columns.2024.unit": "cents",
  "datasets.orders": {
    table: "orders",
    dimensions: { status: { column: "status", type: "text" } },
    measures: { order_count: { aggregate: "count" } },
  },
};

async function tokenOf({ services: { access } }, name, role, scope) {
  const { id } = await access.accounts.add(OPERATOR, { name, role });
  if (scope) await access.grants.set(OPERATOR, id, { datasets: [], content: false, ...scope });
  return (await access.tokens.create(OPERATOR, id, {})).token;
}

test("data__catalog", async (t) => {
  await using weir = await deploy({ schema: SCHEMA, config: CONFIG });
  const call = (input, token = weir.token) => weir.weir.callTool(token, "data__catalog", input);
  const page = (input) => call({ schema: "admin_sql", ...input });

  await t.test("a table lists its published columns in order", async () => {
    const { tables, execution_profiles: _, ...envelope } = await page({ tables: ["orders"] });
    assert.deepEqual(envelope, {
      revision: "business-sql-v1",
      dialect: "sqlite",
      section: "tables",
      total: 1,
      limit: 25,
    });
    const [{ columns, ...table }] = tables;
    assert.deepEqual(Object.keys(table), ["name", "description", "domain", "owner", "disposition"]);
    assert.equal(columns.map(({ name }) => name).join(), "id,customer_id,status,2024,doubled");
    assert.deepEqual(columns[0], {
      name: "id",
      type: "INTEGER",
      nullable: false,
      primary_key: true,
      description: "",
      classification: "unclassified",
      disposition: "published",
    });
    assert.equal(columns[3].unit, "cents");
    const bare = await page({ tables: ["orders"], include_columns: false });
    assert.equal(bare.tables[0].columns, null);
  });

  await t.test("odd names, views and generated columns are listed and readable", async () => {
    assert.equal((await page({ tables: [...ODD_NAMES, "open_orders"] })).total, 9);
    for (const name of ODD_NAMES.map(quoteName)) {
      assert.deepEqual(await weir.rows(`SELECT ${name} FROM ${name}`), [["x"]]);
    }
    const sql = "SELECT orders.* FROM orders JOIN open_orders USING (id)";
    assert.deepEqual(await weir.rows(sql), [[1n, null, "open", 21n, 42n]]);
  });

  await t.test("a relationship is found from either of its tables", async () => {
    for (const table of ["orders", "customers"]) {
      const { relationships } = await page({ section: "relationships", tables: [table] });
      assert.deepEqual(relationships, [
        {
          table: "orders",
          column: "customer_id",
          referenced_table: "customers",
          referenced_column: "id",
          description: "Join orders.customer_id to customers.id.",
        },
      ]);
    }
  });

  await t.test("exclusions give reasons, also for a view that does not compile", async () => {
    const [broken, tokens, key] = (await page({ section: "exclusions" })).exclusions;
    assert.match(broken.reason, /does not compile/);
    assert.deepEqual(Object.keys(tokens), ["table", "reason"]);
    assert.deepEqual(
      [tokens.table, key.table, key.column],
      ["login_tokens", "customers", "api_key"],
    );
  });

  await t.test("both forms advertise the profiles with the limits in force", async () => {
    const bounds = {
      maximum_source_bytes: 256 * 1024 * 1024,
      maximum_source_cell_bytes: 65_536,
      maximum_result_rows: 100,
      maximum_result_bytes: 8 * 1024 * 1024,
      maximum_result_row_bytes: 65_536,
      maximum_result_cell_bytes: 65_536,
    };
    for (const { execution_profiles } of [await call({}), await page({})]) {
      assert.deepEqual(execution_profiles, [
        { name: "interactive", maximum_source_rows: 1e5, maximum_runtime_seconds: 5, ...bounds },
        { name: "report", maximum_source_rows: 2e6, maximum_runtime_seconds: 60, ...bounds },
      ]);
    }
  });

  await t.test("bad and mixed arguments are refused", async () => {
    for (const input of [
      { schema: "public" },
      { schema: null, limit: 5 },
      { section: "columns" },
      { section: "exclusions", tables: ["orders"] },
      { tables: "orders" },
      { tables: [1] },
      { tables: Array(51).fill("orders") },
      { limit: 0 },
      { limit: 51 },
      { offset: -1 },
      { offset: 1.5 },
      { include_columns: "false" },
      { sql: "SELECT 1" },
    ]) {
      await refused(page(input), "invalid_request");
    }
    await refused(page({ tables: ["Orders"] }), "invalid_request", /Did you mean orders\?/);
  });

  await t.test("a hidden table is refused as a missing one is", async () => {
    const hidden = await refused(page({ tables: ["login_tokens"] }), "invalid_request");
    const missing = await refused(page({ tables: ["login_tokenz"] }), "invalid_request");
    assert.equal(hidden.hint, missing.hint);
  });

  await t.test("a one-field grant discovers that field, and nothing of SQL", async () => {
    const token = await tokenOf(weir, "reporter", "service", {
      capabilities: ["discover", "query"],
      datasets: [{ dataset: "orders", fields: ["status"], row_policy: [] }],
    });
    const discovered = JSON.stringify(await call({}, token));
    assert.match(discovered, /"status"/);
    assert.doesNotMatch(discovered, /order_count|customers|admin_sql/);
    await refused(call({ schema: "admin_sql" }, token), "access_denied");
  });

  await t.test("without discover, nothing is discovered", async () => {
    await refused(call({}, await tokenOf(weir, "ungranted", "service")), "access_denied");
    const blind = await tokenOf(weir, "blind", "service", { capabilities: ["query"] });
    await refused(call({}, blind), "access_denied");
  });

  await t.test("its description and schema are short", async () => {
    const authority = await weir.services.access.authenticate(weir.token);
    const [{ name, description, inputSchema }] = weir.services.gateway.list(authority, "admin");
    assert.equal(name, "data__catalog");
    assert.ok(JSON.stringify({ description, inputSchema }).length < 1100);
  });
});

test("500 tables are paged, each exactly once", async () => {
  const names = Array.from({ length: 500 }, (_, index) => `t${index}`);
  const schema = `BEGIN; ${names.map((name) => `CREATE TABLE ${name} (a TEXT);`).join("")} COMMIT`;
  await using weir = await deploy({ schema });
  const page = (offset) =>
    weir.weir.callTool(weir.token, "data__catalog", { schema: "admin_sql", limit: 50, offset });
  const { total } = await page(0);
  const listed = [];
  for (let offset = 0; offset !== undefined; ) {
    const { tables, next_offset } = await page(offset);
    listed.push(...tables.map(({ name }) => name));
    offset = next_offset;
  }
  assert.equal(listed.length, total);
  assert.deepEqual(listed.filter((name) => /^t\d/.test(name)).sort(), names.sort());
  assert.deepEqual((await page(total)).tables, []);
});
