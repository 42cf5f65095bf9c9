import assert from "node:assert/strict";
import { WeirError } from "../../src/errors.ts";
import { combine } from "../../src/snapshot/row-filter.ts";
import { refused } from "../support/deployment.ts";
import { series } from "../support/series.ts";
import { compare, openSource, sourceTest } from "../support/source-reading.ts";
import { eventually } from "../support/waiting.ts";

const SHOP = `
  CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, total DOUBLE PRECISION);
  CREATE INDEX by_status ON orders (status, total);
  INSERT INTO orders VALUES (1, 'open', 2.5), (2, 'paid in full', NULL), (3, NULL, 10);
  CREATE VIEW open_orders AS SELECT id FROM orders WHERE status = 'open';
  CREATE TABLE notes (id INTEGER, body TEXT);
  INSERT INTO notes VALUES (1, 'short'), (2, 'ééééééééééé');`;

const MANY = `
  CREATE TABLE many (n INTEGER, label TEXT);
  ${series(200_000)} INSERT INTO many SELECT i, 'row ' || i FROM n;`;

/** A reader may decline to give a stamp for a moment after a write. */
async function settledStamp(source) {
  let stamp;
  await eventually(async () => {
    stamp = await source.stamp();
    return stamp !== undefined;
  });
  return stamp;
}

sourceTest("a source reader describes and copies tables", async ({ address, write }, t) => {
  await write(SHOP);
  await using source = await openSource(address);

  await t.test("it finds affinities, the integer key and indexes", async () => {
    const { columns, integerKey, indexes, retainable } = await source.describe("orders");
    const affinities = [...columns].map(([name, { affinity }]) => `${name} ${affinity}`);
    assert.deepEqual(affinities, ["id INTEGER", "status TEXT", "total REAL"]);
    assert.equal(integerKey, "id");
    assert.ok(indexes.some((index) => index.join() === "status,total"));
    assert.equal(retainable, true);
    assert.equal((await source.describe("notes")).integerKey, undefined);
  });

  await t.test("a view is readable, but has no estimate and is not retainable", async () => {
    const { estimatedRows, retainable } = await source.describe("open_orders");
    assert.deepEqual([estimatedRows, retainable], [undefined, false]);
    assert.deepEqual(await source.rows("open_orders"), [[1n]]);
  });

  await t.test("a cell counts as its size, and at least eight bytes", async () => {
    const { usage, rows } = await source.copy("orders");
    assert.deepEqual(rows(), [
      [1n, "open", 2.5],
      [2n, "paid in full", null],
      [3n, null, 10],
    ]);
    assert.deepEqual(usage, { rows: 3, columnBytes: [24, 28, 24] });
    assert.deepEqual((await source.copy("notes")).usage.columnBytes, [16, 30]);
  });

  await t.test("columns that were not asked for stay NULL", async () => {
    const { target } = await source.copy("orders", { columns: ["total", "id"] });
    const counts = source.connection.prepare(`SELECT count(status), count(total) FROM ${target}`);
    assert.deepEqual(counts.rows(), [[0n, 2n]]);
  });

  await t.test("a copy of no columns keeps the number of rows", async () => {
    const { usage, rows } = await source.copy("orders", { columns: [] });
    assert.deepEqual(usage, { rows: 3, columnBytes: [] });
    assert.equal(rows().length, 3);
  });

  await t.test("a filter is applied, also on a column that is not copied", async () => {
    const cases = [
      [compare("status", "=", "open"), [1n]],
      [compare("total", ">", 2.5), [3n]],
      [{ kind: "in", column: "id", operands: [2n, 3n, 9n] }, [2n, 3n]],
      [{ kind: "like", column: "status", operand: "PAID%" }, [2n]],
      [combine("or", [{ kind: "null", column: "status" }, compare("id", "<", 2n)]), [1n, 3n]],
      [combine("or", []), []],
    ];
    for (const [filter, ids] of cases) {
      await using read = await source.begin("orders");
      assert.equal(read.pushable("orders", filter), filter);
      assert.deepEqual((await read.copy("orders", { columns: ["id"], filter })).rows().flat(), ids);
    }
  });

  await t.test("each budget may be met exactly, and not passed", async () => {
    const limits = [
      ["rows", 2, "source_rows", /notes/],
      ["bytes", 46, "source_bytes", /notes/],
      ["cellBytes", 22, "source_cell_bytes", /notes\.body/],
    ];
    for (const [name, exact, detail, hint] of limits) {
      const over = source.copy("notes", { budget: { [name]: exact - 1 } });
      await refused(over, `limit_exceeded: source_read/${detail}`, hint);
      assert.equal((await source.copy("notes", { budget: { [name]: exact } })).usage.rows, 2);
    }
  });

  await t.test("an oversized cell is no obstacle when its row is filtered out", async () => {
    const request = { filter: compare("id", "=", 1n), budget: { cellBytes: 8 } };
    assert.deepEqual(await source.rows("notes", request), [[1n, "short"]]);
  });

  await t.test("an aborted read rejects with the signal's reason", async () => {
    const signal = AbortSignal.abort(new WeirError("cancelled"));
    await assert.rejects(source.begin("orders", { signal }), { reason: "cancelled" });
  });
});

sourceTest("a source reader follows changes", async ({ address, write }, t) => {
  await write(SHOP);
  await using source = await openSource(address);

  await t.test("one read sees one state, whatever is committed meanwhile", async () => {
    await using read = await source.begin(["orders", "notes"]);
    await write("DELETE FROM notes WHERE id = 2; INSERT INTO orders VALUES (4, 'new', 1)");
    assert.equal((await read.copy("orders")).usage.rows, 3);
    assert.equal((await read.copy("notes")).usage.rows, 2);
  });

  await t.test("the stamp moves with data and with schema", async () => {
    const stamps = [await settledStamp(source)];
    for (const change of ["UPDATE orders SET total = 3", "ALTER TABLE notes ADD extra TEXT"]) {
      await write(change);
      stamps.push(await settledStamp(source));
    }
    assert.equal(new Set(stamps).size, 3);
  });

  await t.test("a column added after review stays unknown", async () => {
    assert.deepEqual([...(await source.describe("notes")).columns.keys()], ["id", "body"]);
  });

  await t.test("a dropped column and a dropped table are absent", async () => {
    await write("ALTER TABLE notes DROP COLUMN body");
    assert.deepEqual([...(await source.describe("notes")).columns.keys()], ["id"]);
    await write("DROP TABLE notes");
    assert.equal(await source.describe("notes"), undefined);
  });

  await t.test("a table made again under its name is read as it now is", async () => {
    await write("CREATE TABLE notes (body TEXT, id REAL); INSERT INTO notes VALUES ('back', 0.5)");
    assert.deepEqual(await source.rows("notes", { columns: ["id", "body"] }), [[0.5, "back"]]);
  });
});

sourceTest("a source reader works while idle", async ({ address, write }, t) => {
  await write(SHOP + MANY);
  await using source = await openSource(address);
  await settledStamp(source);

  await t.test("it estimates a table's size", async () => {
    const { estimatedRows } = await source.describe("many");
    assert.ok(estimatedRows > 100_000 && estimatedRows < 400_000, String(estimatedRows));
  });

  await t.test("an idle copy pauses, and a query is served during the pause", async () => {
    const served = [];
    const pause = async () => {
      if (served.length === 0) served.push((await source.copy("orders")).usage.rows);
    };
    await using read = await source.begin("many", { idle: true });
    assert.equal((await read.copy("many", { pause })).usage.rows, 200_000);
    assert.deepEqual(served, [3]);
  });

  await t.test("an idle copy gives up when its pause rejects", async () => {
    const pause = () => Promise.reject(new WeirError("cancelled"));
    await using read = await source.begin("many", { idle: true });
    await assert.rejects(read.copy("many", { pause }), { reason: "cancelled" });
  });

  await t.test("a table far over the row budget is refused, and the next read works", async () => {
    for (const filter of [undefined, compare("n", ">", 0n)]) {
      const copy = source.copy("many", { filter, budget: { rows: 1000 } });
      await refused(copy, "limit_exceeded: source_read/source_rows");
      assert.equal((await source.copy("orders")).usage.rows, 3);
    }
  });
});
