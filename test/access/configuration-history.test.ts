import assert from "node:assert/strict";
import { accessOn, everythingIn, stateTest } from "../support/state.ts";

const CONFIG = { tables: { a: { columns: {} }, b: { columns: {} } }, policies: [], enabled: true };
const POLICY = { name: "p", when: 'principal.email == "MARKER"', action: "deny" };

stateTest("configuration history", async (store, t) => {
  const instances = [await accessOn(store), await accessOn(store), await accessOn(store)];
  const [access] = instances;
  const { token } = await access.member();
  const epoch = async () => (await access.authenticate(token)).policyEpoch;
  const startTogether = (config) =>
    Promise.all(instances.map((it) => it.noteConfiguration(config)));
  const history = async (kind) =>
    (await access.audited(kind, "default")).map(
      ({ action, revision, detail }) => `${action} ${revision} ${JSON.parse(detail).sections}`,
    );

  await t.test("the first start is recorded once, at epoch 1", async () => {
    assert.equal(await epoch(), 1n);
    await startTogether(CONFIG);
    assert.equal(await epoch(), 1n);
    assert.deepEqual(await history("catalog"), ["create 1 tables,exclude,datasets,reports"]);
    assert.equal((await history("policies")).length, 1);
  });

  await t.test("a restart, reordered keys and other settings are no change", async () => {
    const before = await everythingIn(access.state);
    const { a, b } = CONFIG.tables;
    await startTogether({ ...CONFIG, tables: { b, a }, slots: 4 });
    assert.equal(await everythingIn(access.state), before);
  });

  await t.test("a catalog change is audited and leaves the epoch", async () => {
    await startTogether({ ...CONFIG, exclude: { c: "Secrets." } });
    await startTogether(CONFIG);
    assert.deepEqual((await history("catalog")).slice(1), ["update 2 exclude", "update 3 exclude"]);
    assert.equal(await epoch(), 1n);
  });

  await t.test("each policy change moves the epoch by one, a return included", async () => {
    await startTogether({ ...CONFIG, policies: [POLICY] });
    assert.equal(await epoch(), 2n);
    assert.doesNotMatch(await everythingIn(access.state), /MARKER/);
    await startTogether(CONFIG);
    assert.deepEqual([await epoch(), await access.policyEpoch()], [3n, 3n]);
    const updates = (await history("policies")).slice(1);
    assert.deepEqual(updates, ["update 2 policies", "update 3 policies"]);
  });
});
