import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { checkCatalog, updateCatalog } from "../../../adapters/deployment/catalog-drift.ts";
import { loadDeployment } from "../../../adapters/deployment/load-deployment.ts";
import { deploy, refused, writeSqlite } from "../../support/deployment.ts";

const SCHEMA = `
  CREATE TABLE orders (id INTEGER PRIMARY KEY, total REAL, note TEXT, twice AS (total * 2));
  CREATE TABLE old (a TEXT);
  CREATE VIEW large AS SELECT id FROM orders WHERE total > 5;
  CREATE VIEW large_count AS SELECT count(*) AS n FROM large;
  INSERT INTO orders VALUES (1, 9.5, 'first');`;

const brief = (drift) =>
  drift.map(({ kind, table, column }) => [kind, table, column].join(" ").trim());

test("the catalog follows the source only through review", async (t) => {
  await using weir = await deploy({ schema: SCHEMA });
  const load = () => loadDeployment({ config: weir.configFile, env: {} });
  const check = async () => (await checkCatalog(await load())).drift;
  const text = () => readFileSync(weir.configFile, "utf8");
  const edit = (from, to) => writeFileSync(weir.configFile, text().replace(from, to));

  assert.deepEqual(await check(), []);
  assert.deepEqual(await weir.rows("SELECT note FROM orders"), [["first"]]);
  writeSqlite(
    weir.sourcePath,
    `ALTER TABLE orders ADD COLUMN card_number TEXT DEFAULT 'hidden';
     CREATE TABLE "2027" (a);
     DROP TABLE old;`,
  );

  await t.test("a column added after review is invisible, also to SELECT *", async () => {
    assert.deepEqual(await weir.rows("SELECT * FROM orders"), [[1n, 9.5, "first", 19]]);
    await refused(weir.query("SELECT card_number FROM orders"), "invalid_request");
  });

  await t.test("what has left the source fails only the queries that need it", async () => {
    writeSqlite(weir.sourcePath, "ALTER TABLE orders DROP COLUMN note");
    await refused(weir.query("SELECT note FROM orders"), "unavailable");
    await refused(weir.query("SELECT count(*) FROM old"), "unavailable");
    assert.deepEqual(await weir.rows("SELECT id, total FROM orders"), [[1n, 9.5]]);
  });

  await t.test("update adds what is new as excluded, and keeps edits and comments", async () => {
    edit("  orders:\n", "  # Ours.\n  orders:   # Reviewed.\n    owner: 'Finance'\n");
    const before = text();
    const missing = ["missing old", "missing orders note"];
    assert.deepEqual(brief(await check()), [...missing, "new orders card_number", "new 2027"]);
    assert.equal(text(), before);

    const { added, drift } = await updateCatalog(await load());
    assert.deepEqual(brief(added), ["new orders card_number", "new 2027"]);
    assert.deepEqual(brief(drift), missing);
    assert.equal(
      text(),
      `${before}    exclude:
      card_number: Not reviewed yet. Its name suggests a payment credential.
exclude:
  "2027": Not reviewed yet.
`,
    );
    assert.deepEqual(brief(await check()), missing);
    assert.deepEqual((await updateCatalog(await load())).added, []);
  });

  await t.test(
    "check finds the views and generated columns that read a hidden column",
    async () => {
      edit(/ +total: .*\n/, "");
      edit("      card_number:", "      total: Confidential.\n      card_number:");
      const unsafe = (await check()).filter(({ kind }) => kind === "unsafe");
      assert.deepEqual(brief(unsafe), [
        "unsafe large",
        "unsafe large_count",
        "unsafe orders twice",
      ]);
      assert.match(unsafe[0].message, /orders\.total/);
    },
  );

  await t.test("check finds a changed type and a lost key", async () => {
    writeSqlite(weir.sourcePath, "DROP TABLE orders; CREATE TABLE orders (ID TEXT)");
    const changed = (await check()).filter(({ kind }) => kind === "changed");
    assert.match(changed.map(({ message }) => message).join(), /is TEXT in the source.*unique/);
  });
});
