import assert from "node:assert/strict";
import { test } from "node:test";
import { createRouter } from "../../src/http/router.ts";
import { addAccount, OPERATOR } from "../support/accounts.ts";
import { deploy, refused } from "../support/deployment.ts";
import { assertRefused, send, signIn } from "../support/http.ts";

const PATH = "/api/v1/data-access/admin-sql/grant";

test("the grant API", async (t) => {
  await using deployment = await deploy();
  const { weir, services, state } = deployment;
  const admin = await addAccount(services, "second@example.com", "admin");
  const login = await signIn(weir, admin);
  const get = (token = login, target = weir) => send(target, "GET", PATH, { token });
  const put = (expected_revision, enabled, token = login, target = weir) =>
    send(target, "PUT", PATH, { token, body: { expected_revision, enabled } });
  const query = () => weir.callTool(admin.token, "data__query", { sql: "SELECT 1" });

  await t.test("takes an administrator's login only", async () => {
    const viewer = await signIn(weir, await addAccount(services, "viewer@example.com", "viewer"));
    assertRefused(await send(weir, "GET", PATH), 401, "unauthenticated");
    for (const token of [admin.token, viewer]) {
      assertRefused(await get(token), 403, "access_denied");
      assertRefused(await put("0", true, token), 403, "access_denied");
    }
  });

  await t.test("refuses a malformed body", async () => {
    for (const text of [
      "",
      "[]",
      '{"enabled":true}',
      '{"expected_revision":"0"}',
      '{"expected_revision":0,"enabled":true}',
      '{"expected_revision":"x","enabled":true}',
      '{"expected_revision":"9223372036854775808","enabled":true}',
      '{"expected_revision":"0","enabled":"true"}',
      '{"expected_revision":"0","enabled":true,"subject_id":"x"}',
      '{"expected_revision":"0","enabled":true,"__proto__":{}}',
      '{"expected_revision":"0","enabled":true,"constructor":1}',
    ]) {
      assertRefused(await send(weir, "PUT", PATH, { token: login, text }), 400, "invalid_request");
    }
  });

  await t.test("creates nothing unless asked to with revision 0", async () => {
    assertRefused(await put("0", false), 404, "grant_not_found");
    assertRefused(await put("1", true), 409, "revision_conflict");
    assertRefused(await get(), 404, "grant_not_found");
    await refused(query(), "access_denied");
  });

  await t.test("creates the first grant", async () => {
    const { status, body } = await put("0", true);
    assert.equal(status, 200);
    const { policy_epoch, expires_at, ...rest } = body;
    assert.deepEqual(rest, {
      principal: { tenant_id: "default", subject_id: admin.id, kind: "admin", application_id: "" },
      revision: "1",
      scope: { capabilities: ["discover", "admin_sql"], datasets: [], content: false },
      revoked: false,
    });
    assert.match(policy_epoch, /^\d+$/);
    assert.equal(Math.round((Date.parse(expires_at) - Date.now()) / 86_400_000), 365);
    assert.deepEqual((await get()).body, body);
    assert.equal((await query()).complete, true);
  });

  await t.test("changes a grant only at its current revision", async () => {
    for (const revision of ["0", "-1", "2"]) {
      assertRefused(await put(revision, false), 409, "revision_conflict");
    }
    const racing = await Promise.all([put("1", false), put("1", false)]);
    assert.deepEqual(racing.map(({ status }) => status).sort(), [200, 409]);
    await refused(query(), "access_denied");
  });

  await t.test("shows a revoked grant, and does not restore it", async () => {
    await services.access.grants.revoke(OPERATOR, admin.id);
    const { body } = await put((await get()).body.revision, true);
    assert.equal(body.revoked, true);
    await refused(query(), "access_denied");
  });

  await t.test("answers 503 when Data is switched off", async () => {
    const config = { ...services.config, enabled: false };
    const off = { fetch: createRouter({ ...services, config }, {}) };
    assertRefused(await get(login, off), 503, "unavailable");
  });

  await t.test("answers 500 when a change outlasts its deadline", async () => {
    const grants = { ...services.access.grants, setAdminSql: () => new Promise(() => {}) };
    const access = { ...services.access, grants };
    const stuck = { fetch: createRouter({ ...services, access }, {}) };
    assertRefused(await put("1", true, login, stuck), 500, "deadline_exceeded");
  });

  await t.test("answers 500 when a change cannot be stored, and keeps the grant", async () => {
    const before = (await get()).body;
    await state.write([{ sql: "ALTER TABLE weir.config_audit_events RENAME TO away" }]);
    assertRefused(await put(before.revision, false), 500, "unavailable");
    assert.deepEqual((await get()).body, before);
  });
});
