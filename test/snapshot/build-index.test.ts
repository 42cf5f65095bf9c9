import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { openSnapshotConnection } from "../../adapters/engine/open-runner.ts";
import { randomId } from "../../src/random-id.ts";
import { readValue } from "../../src/snapshot/connection.ts";
import { buildIndex } from "../../src/snapshot/idle/build-index.ts";
import { designIndex } from "../../src/snapshot/idle/index-wish.ts";
import { combine } from "../../src/snapshot/row-filter.ts";
import { SnapshotStore } from "../../src/snapshot/snapshot-store.ts";
import { quoteName } from "../../src/values/text.ts";
import { seeded } from "../support/seeds.ts";
import { series } from "../support/series.ts";

const ROWS = 400;
const COLUMNS = new Map([
  ["uncopied", { affinity: "TEXT", collation: "BINARY" }],
  ["id", { affinity: "INTEGER", collation: "BINARY" }],
  ["label", { affinity: "TEXT", collation: "NOCASE" }],
  ["part", { affinity: "REAL", collation: "BINARY" }],
  ["any", { affinity: "BLOB", collation: "RTRIM" }],
]);
const VALUES = ["id", "label", "part", "any"];

const FILL = `
  ${series(ROWS)}
  INSERT INTO snap.t (id, label, part, "any")
  SELECT (i * 37 % 401 - 200) * 1e15, char(65 + i % 3 + i % 2 * 32), nullif(i % 7, 3) / 2.0,
    CASE i % 5 WHEN 0 THEN 1 WHEN 1 THEN 1.0 WHEN 2 THEN 'a ' WHEN 3 THEN x'00' END
  FROM n`;

const cases = fc.record({
  integerKey: fc.constantFrom("id", undefined),
  columns: fc.shuffledSubarray(VALUES, { minLength: 1 }),
  isExpression: fc.boolean(),
});

test("an index built in steps is sound after its hand-over, though queries renamed its table", async () => {
  const property = fc.asyncProperty(cases, async ({ integerKey, columns, isExpression }) => {
    const database = randomId();
    const store = new SnapshotStore(openSnapshotConnection(database), 2 ** 30);
    const compute = openSnapshotConnection(database);
    const content = {
      table: { name: "t", columns: [...COLUMNS.keys()].map((name) => ({ name })) },
      live: { columns: COLUMNS, integerKey, indexes: [], retainable: true },
      columns: VALUES,
      filter: combine("and", []),
    };
    const snapshot = store.create(content, "visible");
    store.connection.exec(FILL);
    store.filled(snapshot, { rows: ROWS, columnBytes: VALUES.map(() => ROWS * 8) });
    const other = store.create(content, "private");
    const pause = async () => store.show(snapshot.name === "t" ? other : snapshot);

    const first = quoteName(columns[0]);
    const key = isExpression ? `lower(${first})` : first;
    const design = designIndex(snapshot, { key: [key], columns }, undefined);
    const { name } = await buildIndex(store, snapshot, design, "rowid", pause);
    while (store.dropSomeTrash());
    store.show(snapshot);

    assert.equal(readValue(compute, "PRAGMA snap.integrity_check"), "ok");
    const indexed = `SELECT count(*) FROM (SELECT 1 FROM t INDEXED BY "${name}" ORDER BY ${key})`;
    assert.equal(readValue(compute, indexed), BigInt(ROWS));
  });
  await fc.assert(property, seeded(3, 30));
});
