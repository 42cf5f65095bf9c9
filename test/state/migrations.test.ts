import assert from "node:assert/strict";
import { checkVersion, MIGRATIONS, migrate } from "../../src/state/migrations.ts";
import { stateTest, UNAVAILABLE } from "../support/state.ts";

stateTest("migrations", async (store, t) => {
  const instances = await Promise.all([store.open(), store.open(), store.open(), store.open()]);
  const [state] = instances;
  const versions = async () =>
    (await state.read({ sql: "SELECT version FROM weir.weir_versions ORDER BY 1" })).map(
      ({ version }) => Number(version),
    );
  const current = MIGRATIONS.map((_, index) => index + 1);
  const createLater = "CREATE TABLE weir.later (a BIGINT)";

  await t.test("instances that start together on an empty store migrate it once", async () => {
    assert.deepEqual(await versions(), current);
  });

  await t.test("a migration that fails leaves the store as it was", async () => {
    const failing = [...MIGRATIONS, () => [createLater, "not SQL"]];
    await assert.rejects(migrate(state, failing), UNAVAILABLE);
    assert.equal(await checkVersion(state), MIGRATIONS.length);
    await assert.rejects(state.read({ sql: "SELECT a FROM weir.later" }), UNAVAILABLE);
  });

  await t.test("an upgrade runs only what is new, once", async () => {
    await Promise.all(instances.map((each) => migrate(each, [...MIGRATIONS, () => [createLater]])));
    assert.deepEqual(await versions(), [...current, current.length + 1]);
  });

  await t.test("a store from a newer version is refused", async () => {
    await assert.rejects(store.open(), { name: "SetupError", message: /Upgrade Weir/ });
  });
});
