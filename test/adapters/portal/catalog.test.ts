import assert from "node:assert/strict";
import { addAccount, OPERATOR } from "../../support/accounts.ts";
import { deploy } from "../../support/deployment.ts";
import { browserTest, openPortal } from "./browser.ts";

const MARKUP = "<script>alert(1)</script><b>Café</b> orders";

const schema = `
  BEGIN;
  CREATE TABLE customers (id INTEGER PRIMARY KEY, password_hash TEXT);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id));
  ${Array.from({ length: 498 }, (_, n) => `CREATE TABLE part_${n} (field_${n}_x TEXT);`).join("")}
  COMMIT;`;

const config = {
  "tables.orders.description": MARKUP,
  datasets: {
    sales: { table: "orders", dimensions: {}, measures: { count: { aggregate: "count" } } },
  },
  reports: { total: { description: MARKUP, query: { dataset: "sales", measures: ["count"] } } },
};

browserTest("the catalog page", async (t) => {
  await using deployment = await deploy({ schema, config });
  await using portal = await openPortal(deployment.weir);
  const { page, sees, rowsOf } = portal;
  const names = () => page.locator("summary > code").allTextContents();
  const search = (text) => page.getByRole("searchbox").fill(text);
  await portal.signIn(deployment);
  await portal.visit("Catalog");

  await t.test("pages through 500 tables", async () => {
    await sees(/^1–25 of 5\d\d$/);
    const first = await names();
    await portal.press("Next");
    await sees(/^26–50 of/);
    assert.equal(new Set([...first, ...(await names())]).size, 50);
    await search("part_");
    await sees("1–25 of 498");
  });

  await t.test("finds a table by a column, in any letter case", async () => {
    await search("FIELD_497_X");
    await sees("1–1 of 1");
    assert.deepEqual(await names(), ["part_497"]);
    await search("no such thing anywhere");
    await sees("No tables match");
  });

  await t.test("shows a description's markup as text, and a table's detail", async () => {
    await search("cafe orders");
    await page.getByText(MARKUP).click();
    const columns = await rowsOf("Columns of orders");
    assert.deepEqual(
      columns.map(([name]) => name),
      ["id key", "customer_id"],
    );
    await sees("customer_id → customers.id");
    assert.equal(await page.locator("main :is(script, b)").count(), 0);
    await portal.fitsPhone();
  });

  await t.test("lists relationships, and exclusions with their reasons", async () => {
    await search("customers");
    await page.getByRole("radio", { name: "Relationships" }).check();
    const [relationship] = await rowsOf("Relationships");
    assert.deepEqual(relationship.slice(0, 2), ["orders.customer_id", "customers.id"]);
    await page.keyboard.press("ArrowRight");
    const [[table, column, reason]] = await rowsOf("Exclusions");
    assert.deepEqual([table, column], ["customers", "password_hash"]);
    assert.match(reason, /password/);
  });

  await t.test("shows a caller without SQL the datasets and reports of their grant", async () => {
    const builder = await addAccount(deployment.services, "builder@example.com", "builder");
    await portal.press("Sign out");
    await portal.signIn(builder);
    await sees("This account has no grant.");
    await deployment.services.access.grants.set(OPERATOR, builder.id, {
      capabilities: ["discover", "query"],
      content: false,
      datasets: [{ dataset: "sales", fields: ["count"], row_policy: [] }],
    });
    await portal.press("Try again");
    await sees("1 field");
    assert.deepEqual(await names(), ["sales"]);
    assert.equal(await page.getByRole("radio").count(), 2);
    await page.getByRole("radio", { name: "Reports" }).check();
    assert.deepEqual(await rowsOf("Reports"), [["total", MARKUP, "sales", "count"]]);
  });
});
