import assert from "node:assert/strict";
import { CAPABILITIES } from "../../src/access/authority.ts";
import { grantDocument } from "../../src/access/grant-document.ts";
import { holds } from "../../src/access/permission.ts";
import { NS_PER_SECOND } from "../../src/clock.ts";
import { OPERATOR, SQL_SCOPE } from "../support/accounts.ts";
import { accessOn, DAY, stateTest } from "../support/state.ts";

const YEAR = BigInt(365 * DAY) * NS_PER_SECOND;
const REGIONAL = {
  capabilities: ["discover", "query"],
  datasets: [
    {
      dataset: "orders",
      fields: ["status"],
      row_policy: [{ field: "region", op: "eq", values: ["MARKER"] }],
    },
  ],
  content: true,
};

stateTest("grants", async (store, t) => {
  const access = await accessOn(store);
  const { grants, authenticate, clock } = access;
  const held = async (token) => {
    const authority = await authenticate(token);
    return CAPABILITIES.filter((capability) => holds(authority, capability, clock.now()));
  };
  const history = async (id) =>
    (await access.audited("grant", id)).map(({ action, revision }) => `${action} ${revision}`);

  await t.test("revision 0 creates an administrator's first grant, once", async () => {
    const { id, jwt } = await access.member();
    const authority = await authenticate(jwt);
    assert.deepEqual(await grants.setAdminSql(authority, 0n, false), { kind: "not_found" });
    assert.deepEqual(await grants.setAdminSql(authority, 1n, true), { kind: "conflict" });
    assert.equal(await grants.show(id), undefined);

    const { grant } = await grants.setAdminSql(authority, 0n, true);
    assert.deepEqual(grantDocument(authority.principal, grant, authority.policyEpoch), {
      principal: { tenant_id: "default", subject_id: id, kind: "admin", application_id: "" },
      revision: "1",
      policy_epoch: "1",
      scope: SQL_SCOPE,
      expires_at: "2028-01-15T08:00:00.000Z",
      revoked: false,
    });
    for (const stale of [0n, -1n, 2n, 2n ** 70n]) {
      assert.deepEqual(await grants.setAdminSql(authority, stale, true), { kind: "conflict" });
    }
    assert.deepEqual(await history(id), ["create 1"]);
  });

  await t.test("of updates racing on one revision, exactly one wins", async () => {
    const authority = await authenticate((await access.member()).jwt);
    const other = await accessOn(store, { clock });
    for (const revision of [0n, 1n]) {
      const racers = [access, other, access, other].map((instance) =>
        instance.grants.setAdminSql(authority, revision, true),
      );
      const kinds = (await Promise.all(racers)).map(({ kind }) => kind).sort();
      assert.deepEqual(kinds, ["conflict", "conflict", "conflict", "ok"]);
    }
  });

  await t.test("the SQL switch keeps datasets, content, expiry and revocation", async () => {
    const { id, jwt, token } = await access.member("admin", REGIONAL);
    const revoked = await grants.revoke(OPERATOR, id);
    clock.advance(60);
    const authority = await authenticate(jwt);
    const scope = { ...REGIONAL, capabilities: ["discover", "query", "admin_sql"] };
    await grants.setAdminSql(authority, 2n, true);
    assert.deepEqual(await grants.show(id), { ...revoked, scope, revision: 3n });
    assert.deepEqual(await held(token), []);
    await grants.setAdminSql(authority, 3n, false);
    assert.deepEqual(await grants.show(id), { ...revoked, revision: 4n });
  });

  await t.test("the SQL switch needs an administrator's current login", async () => {
    const [admin, builder] = [await access.member(), await access.member("builder")];
    const callers = await Promise.all([admin.token, builder.jwt, admin.jwt].map(authenticate));
    await access.accounts.setPassword(OPERATOR, admin.name);
    for (const authority of callers) {
      assert.deepEqual(await grants.setAdminSql(authority, 0n, true), { kind: "denied" });
    }
    assert.equal(await grants.show(admin.id), undefined);
  });

  await t.test("setting an expired grant does not renew it; renewing does", async () => {
    const { id, token } = await access.member("viewer", REGIONAL);
    clock.advance(365 * DAY);
    await grants.set(OPERATOR, id, REGIONAL);
    assert.deepEqual(await held(token), []);
    assert.equal((await grants.renew(OPERATOR, id)).expiresAt, clock.now() + YEAR);
    assert.deepEqual(await held(token), ["discover", "query"]);
    assert.deepEqual(await history(id), ["create 1", "update 2", "renew 3"]);
  });

  await t.test("only replacing brings back a revoked grant", async () => {
    const { id, token } = await access.member("admin", SQL_SCOPE);
    await grants.revoke(OPERATOR, id);
    await grants.revoke(OPERATOR, id);
    await grants.set(OPERATOR, id, SQL_SCOPE);
    await assert.rejects(grants.renew(OPERATOR, id), { name: "SetupError", message: /--replace/ });
    assert.deepEqual(await held(token), []);
    await grants.set(OPERATOR, id, SQL_SCOPE, { replace: true });
    assert.deepEqual(await held(token), ["discover", "admin_sql"]);
    assert.deepEqual(await history(id), ["create 1", "revoke 2", "update 3", "replace 4"]);
  });

  await t.test("an operator's mistake is explained and changes nothing", async () => {
    const { id } = await access.member("service");
    const [orders] = REGIONAL.datasets;
    const mistakes = [
      [SQL_SCOPE, /Only an administrator/],
      [{ ...REGIONAL, datasets: [orders, orders] }, /dataset twice/],
      [{ ...REGIONAL, datasets: [{ ...orders, row_policies: [] }] }, /row_policies/],
    ];
    for (const [scope, message] of mistakes) {
      await assert.rejects(grants.set(OPERATOR, id, scope), { name: "SetupError", message });
    }
    await assert.rejects(grants.revoke(OPERATOR, id), /has no grant/);
    await assert.rejects(grants.renew(OPERATOR, id), /has no grant/);
    assert.deepEqual(await history(id), []);
  });

  await t.test("the audit row names a row policy's field, and not its values", async () => {
    const [{ detail }] = await access.audited(
      "grant",
      (await access.member("viewer", REGIONAL)).id,
    );
    assert.deepEqual(JSON.parse(detail).datasets[0].row_policy, [{ field: "region", op: "eq" }]);
    assert.doesNotMatch(detail, /MARKER/);
  });

  await t.test("a malformed stored scope confers nothing", async () => {
    const { id, token } = await access.member("admin", SQL_SCOPE);
    const broken = { ...SQL_SCOPE, datasets: [{ dataset: "orders", fields: [], row_policy: 1 }] };
    for (const scope of [
      "",
      "[]",
      "null",
      '{"capabilities":"admin_sql"}',
      JSON.stringify(broken),
    ]) {
      const sql = "UPDATE weir.grants SET scope = ? WHERE subject_id = ?";
      await access.state.write([{ sql, args: [scope, id] }]);
      assert.deepEqual(await held(token), []);
    }
  });
});
