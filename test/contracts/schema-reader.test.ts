import assert from "node:assert/strict";
import { readSchema } from "../../adapters/deployment/read-schema.ts";
import { SetupError } from "../../src/errors.ts";
import { sourceTest } from "../support/source-reading.ts";

const SCHEMA = `
  CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE, pin TEXT);
  CREATE TABLE "Order Details" (
    "it's" INTEGER NOT NULL,
    "q]1" INTEGER NOT NULL,
    customer_id INTEGER REFERENCES customers (id),
    price DOUBLE PRECISION,
    doubled DOUBLE PRECISION GENERATED ALWAYS AS (price * 2) STORED,
    PRIMARY KEY ("it's", "q]1")
  );
  CREATE UNIQUE INDEX sometimes ON customers (pin) WHERE id > 10;
  CREATE UNIQUE INDEX computed ON customers (lower(pin));
  CREATE VIEW with_pin AS SELECT id FROM customers WHERE pin IS NOT NULL;
  CREATE VIEW stacked AS SELECT id FROM with_pin;`;

sourceTest("a schema reader reports structure", async ({ address, write }, t) => {
  assert.deepEqual(await readSchema(address), []);
  await write(SCHEMA);
  const tables = new Map((await readSchema(address)).map((table) => [table.name, table]));
  const column = (table, name) => tables.get(table).columns.find((found) => found.name === name);
  const readsOf = (view) =>
    tables
      .get(view)
      .reads.filter(({ column }) => column !== null)
      .map(({ table, column }) => `${table.name}.${column}`);

  await t.test("it lists tables and views by their exact names, and nothing else", () => {
    assert.deepEqual([...tables.keys()].sort(), [
      "Order Details",
      "customers",
      "stacked",
      "with_pin",
    ]);
    assert.ok([...tables.values()].every(({ unusable }) => unusable === undefined));
  });

  await t.test("columns come in order, with storage class, nullability and key", () => {
    const summary = ({ name, type, nullable, primaryKey }) => [name, type, nullable, primaryKey];
    assert.deepEqual(tables.get("Order Details").columns.map(summary), [
      ["it's", "INTEGER", false, true],
      ["q]1", "INTEGER", false, true],
      ["customer_id", "INTEGER", true, false],
      ["price", "REAL", true, false],
      ["doubled", "REAL", true, false],
    ]);
  });

  await t.test("a foreign key names its target", () => {
    const { table, column: target } = column("Order Details", "customer_id").references;
    assert.deepEqual([table.name, target], ["customers", "id"]);
  });

  await t.test("partial and computed indexes are not unique keys", () => {
    assert.deepEqual(tables.get("customers").uniqueKeys.toSorted(), [["email"], ["id"]]);
    assert.deepEqual(tables.get("Order Details").uniqueKeys, [["it's", "q]1"]]);
  });

  await t.test("a generated column says what it reads", () => {
    assert.deepEqual(column("Order Details", "doubled").reads, ["price"]);
    assert.equal(column("Order Details", "price").reads, undefined);
  });

  await t.test("a view says what it reads, even if only to filter", () => {
    assert.deepEqual(readsOf("with_pin").sort(), ["customers.id", "customers.pin"]);
    assert.ok(readsOf("stacked").includes("with_pin.id"));
    assert.equal(tables.get("customers").reads, undefined);
  });

  await t.test("a source that is not there is the operator's to fix", async () => {
    const missing = { ...address, path: `${address.path}x`, url: `${address.url}x` };
    await assert.rejects(readSchema(missing), SetupError);
  });
});
