import assert from "node:assert/strict";
import fc from "fast-check";
import { stateTest, UNAVAILABLE } from "../support/state.ts";
import { gate } from "../support/waiting.ts";

const insert = (k, i = null, r = null, s = null) => ({
  sql: "INSERT INTO weir.t (k, i, r, s) VALUES (?, ?, ?, ?)",
  args: [k, i, r, s],
});

stateTest("a state store keeps its contract", async (store, t) => {
  const state = await store.open();
  const other = await store.open();
  await state.write([
    { sql: "CREATE TABLE weir.t (k TEXT PRIMARY KEY, i BIGINT, r DOUBLE PRECISION, s TEXT)" },
  ]);
  const find = (k) => ({ sql: "SELECT i, r, s FROM weir.t WHERE k = ?", args: [k] });
  const has = async (k) => (await other.read(find(k))).length === 1;

  await t.test("values come back exactly", async () => {
    const values = fc.record({
      i: fc.option(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })),
      r: fc.option(fc.double({ noNaN: true, noDefaultInfinity: true }).filter((r) => r !== 0)),
      s: fc.option(fc.string({ unit: "binary" }).filter((s) => !s.includes("\0"))),
    });
    const rows = fc.sample(values, { seed: 1, numRuns: 200 });
    rows.push({ i: 0n, r: 0, s: "weir.t ? $1 ' FOR UPDATE" });
    await state.write(rows.map(({ i, r, s }, n) => insert(`v${n}`, i, r, s)));
    for (const [n, row] of rows.entries()) {
      assert.deepEqual(await other.read(find(`v${n}`)), [{ ...row }]);
    }
  });

  await t.test("counts and sums are bigint, and a mean is a number", async () => {
    await state.write([insert("sum1", 2n ** 60n), insert("sum2", 3n)]);
    const rows = await state.read({
      sql: `SELECT COUNT(*) AS n, SUM(i) AS total, AVG(i % 2) AS mean, 1 AS one, ? AS given
            FROM weir.t WHERE k LIKE 'sum%'`,
      args: [7n],
    });
    assert.deepEqual(rows, [{ n: 2n, total: 2n ** 60n + 3n, mean: 0.5, one: 1n, given: 7n }]);
  });

  await t.test("a write reports each statement's rows and changes", async () => {
    const results = await state.write([
      insert("a", 1n),
      { sql: "UPDATE weir.t SET i = 2 WHERE k = 'missing'" },
      { sql: "UPDATE weir.t SET i = i + 1 WHERE k = 'a' RETURNING i" },
      { sql: "SELECT k FROM weir.t WHERE k = 'a' FOR UPDATE" },
    ]);
    assert.deepEqual(results, [
      { rows: [], changes: 1 },
      { rows: [], changes: 0 },
      { rows: [{ i: 2n }], changes: 0 },
      { rows: [{ k: "a" }], changes: 0 },
    ]);
  });

  await t.test("a failed write commits nothing, and quotes nothing", async () => {
    const error = await state.write([insert("MARKER"), insert("MARKER")]).catch((caught) => caught);
    assert.equal(error.reason, "state_unavailable");
    assert.doesNotMatch(`${error.stack} ${error.hint} ${error.cause}`, /MARKER/);
    assert.equal(await has("MARKER"), false);
    await state.write([insert("after failure")]);
  });

  await t.test("a value that cannot be stored exactly is refused", async () => {
    for (const value of ["a\0b", true, Number.NaN, undefined, new Uint8Array(1)]) {
      const statement = { sql: "INSERT INTO weir.t (k, s) VALUES ('bad', ?)", args: [value] };
      await assert.rejects(state.write([statement]), UNAVAILABLE);
    }
    await assert.rejects(state.write([insert("bad", 2n ** 63n)]), UNAVAILABLE);
    await assert.rejects(state.read({ sql: "SELECT ? AS missing" }), UNAVAILABLE);
    assert.equal(await has("bad"), false);
  });

  await t.test("what a transaction throws rolls it back and passes through", async () => {
    const own = new RangeError("mine");
    const work = async (session) => {
      await session.run(insert("thrown"));
      assert.equal((await session.run(find("thrown"))).rows.length, 1);
      throw own;
    };
    await assert.rejects(state.transaction(work), (error) => error === own);
    assert.equal(await has("thrown"), false);
  });

  await t.test("a transaction that ignores a failed statement still commits nothing", async () => {
    const work = async (session) => {
      await session.run(insert("ignored"));
      await session.run(insert("ignored")).catch(() => {});
    };
    await assert.rejects(state.transaction(work), UNAVAILABLE);
    assert.equal(await has("ignored"), false);
  });

  await t.test("transactions that name one lock take turns across instances", async () => {
    await state.write([insert("counter", 0n)]);
    const increment = async (session) => {
      const [{ i }] = (await session.run(find("counter"))).rows;
      await session.run({ sql: "UPDATE weir.t SET i = ? WHERE k = 'counter'", args: [i + 1n] });
    };
    const instances = Array.from({ length: 20 }, (_, n) => (n % 2 ? state : other));
    await Promise.all(instances.map((each) => each.transaction(increment, { lock: "counter" })));
    assert.equal((await state.read(find("counter")))[0].i, 20n);
  });

  await t.test("while a writer holds a row, reads go on and a waiter can give up", async () => {
    const [started, finish] = [gate(), gate()];
    const holder = state.transaction(async (session) => {
      await session.run(insert("held", 1n));
      started.open();
      await finish.opened;
    });
    await started.opened;
    for (const each of [state, other]) {
      assert.deepEqual(await each.read(find("held")), []);
      const controller = new AbortController();
      const { signal } = controller;
      setTimeout(() => controller.abort(), 20);
      await assert.rejects(each.write([insert("held", 2n)], { signal }), UNAVAILABLE);
    }
    const patient = other.write([insert("patient")]);
    finish.open();
    await Promise.all([holder, patient]);
    assert.equal((await other.read(find("held")))[0].i, 1n);
    assert.ok(await has("patient"));
  });

  await t.test("a write whose signal has already fired is not made", async () => {
    const signal = AbortSignal.abort();
    await assert.rejects(state.write([insert("late")], { signal }), UNAVAILABLE);
    assert.equal(await has("late"), false);
  });

  await t.test("a view keeps the moment it was opened, and holds up no writer", async () => {
    const view = await state.view();
    await state.write([insert("after view")]);
    assert.deepEqual((await view.run(find("after view"))).rows, []);
    assert.equal((await state.read(find("after view"))).length, 1);
    await assert.rejects(view.run(insert("through view")), UNAVAILABLE);
    await view.end();
    await view.end();
    await assert.rejects(view.run(find("a")), UNAVAILABLE);
  });

  await t.test("a closed store refuses everything", async () => {
    await state.close();
    await assert.rejects(state.read(find("a")), UNAVAILABLE);
    await assert.rejects(state.write([insert("closed")]), UNAVAILABLE);
    await assert.rejects(state.view(), UNAVAILABLE);
    assert.ok(await has("a"));
  });
});
