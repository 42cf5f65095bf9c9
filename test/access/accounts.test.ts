import assert from "node:assert/strict";
import { OPERATOR } from "../support/accounts.ts";
import { accessOn, everythingIn, stateTest } from "../support/state.ts";

stateTest("accounts", async (store, t) => {
  const access = await accessOn(store);
  const { accounts, logins, authenticate } = access;

  await t.test("an email is found in any letter case, and kept as it was typed", async () => {
    const { id, password } = await accounts.add(OPERATOR, {
      name: " Dév-A@Example.com ",
      role: "viewer",
    });
    const found = await accounts.find("DE\u0301V-a@example.COM");
    assert.deepEqual(found, {
      id,
      name: "Dév-A@Example.com",
      role: "viewer",
      disabled: false,
      createdAt: access.clock.now(),
    });
    assert.deepEqual(await accounts.list(), [found]);
    assert.equal((await logins.open({ email: "dév-a@example.com", password })).kind, "ok");
    await assert.rejects(
      accounts.add(OPERATOR, { name: "dév-a@example.com", role: "admin" }),
      /already an account/,
    );
  });

  await t.test("a new account holds no grant, and its principal follows its role", async () => {
    const [builder, service] = [await access.member("builder"), await access.member("service")];
    const { principal, grant } = await authenticate(builder.token);
    assert.equal(grant, undefined);
    assert.deepEqual(principal, {
      tenantId: "default",
      subjectId: builder.id,
      kind: "builder",
      applicationId: "",
      email: builder.name,
    });
    const { applicationId, email } = (await authenticate(service.token)).principal;
    assert.deepEqual([applicationId, email, service.password], [service.name, "", undefined]);
  });

  await t.test(
    "a name, role or password that does not fit is refused with the reason",
    async () => {
      const cases = [
        [{ name: "plain", role: "admin" }, /named by an email/],
        [{ name: "a\0@example.com", role: "admin" }, /named by an email/],
        [{ name: `${"a".repeat(300)}@example.com`, role: "admin" }, /at most 254/],
        [{ name: "bot@example.com", role: "service" }, /only letters/],
        [{ name: "bot", role: "service", password: "long enough to pass" }, /no password/],
        [{ name: "b@example.com", role: "root" }, /admin, builder, viewer, service/],
        [{ name: "b@example.com", role: "admin", password: "" }, /12 to 1024/],
      ];
      for (const [account, message] of cases) {
        await assert.rejects(accounts.add(OPERATOR, account), { name: "SetupError", message });
      }
      await assert.rejects(accounts.disable(OPERATOR, "nobody\0"), /no account/);
    },
  );

  await t.test("disabling ends every credential, and is audited once", async () => {
    const { id, name, password, token, jwt } = await access.member();
    await accounts.disable(OPERATOR, name);
    await accounts.disable(OPERATOR, name);
    assert.equal(await authenticate(token), undefined);
    assert.equal(await authenticate(jwt), undefined);
    assert.deepEqual(await logins.open({ email: name, password }), { kind: "refused" });
    await assert.rejects(access.tokens.create(OPERATOR, id), /is disabled/);
    const actions = (await access.audited("account", id)).map(({ action }) => action);
    assert.deepEqual(actions, ["create", "disable"]);
  });

  await t.test("a new password ends logins and leaves tokens", async () => {
    const { name: email, password: old, token, jwt } = await access.member();
    const { password } = await accounts.setPassword(OPERATOR, email);
    assert.equal(await authenticate(jwt), undefined);
    assert.ok(await authenticate(token));
    assert.equal((await logins.open({ email, password: old })).kind, "refused");
    assert.equal((await logins.open({ email, password })).kind, "ok");
  });

  await t.test("only an administrator's current login may change another account", async () => {
    const [admin, viewer] = [await access.member(), await access.member("viewer")];
    const as = async (credential) => ({
      kind: "account",
      authority: await authenticate(credential),
    });
    const signedOut = await as((await access.member()).jwt);
    await logins.close(signedOut.authority);
    for (const actor of [await as(viewer.jwt), await as(admin.token), signedOut]) {
      const denied = { reason: "access_denied" };
      await assert.rejects(accounts.add(actor, { name: "c@example.com", role: "admin" }), denied);
      await assert.rejects(accounts.disable(actor, admin.name), denied);
      await assert.rejects(accounts.setPassword(actor, admin.name), denied);
      await assert.rejects(access.tokens.create(actor, admin.id), denied);
    }
    await accounts.disable(await as(admin.jwt), viewer.name);
    const { actor_kind, actor_id } = (await access.audited("account", viewer.id)).at(-1);
    assert.deepEqual([actor_kind, actor_id], ["account", admin.id]);
  });

  await t.test("another tenant of the same store sees none of it", async () => {
    const { id, name, password, token, tokenId, jwt } = await access.member();
    const other = await accessOn(store, { tenant: "other" });
    assert.deepEqual([await other.accounts.list(), await other.tokens.list()], [[], []]);
    assert.equal(await other.authenticate(token), undefined);
    assert.equal(await other.authenticate(jwt), undefined);
    assert.equal((await other.logins.open({ email: name, password })).kind, "refused");
    assert.equal(await other.tokens.revoke(OPERATOR, tokenId), false);
    await assert.rejects(other.tokens.create(OPERATOR, id), /no such account/);
  });

  await t.test("no secret is stored, not even one typed as an email", async () => {
    const { password, token, jwt } = await access.member();
    await logins.open({ email: password, password: "wrong" });
    const stored = await everythingIn(access.state);
    for (const secret of [password, token.slice(5), jwt.split(".")[2], access.signingKey]) {
      assert.ok(!stored.includes(secret));
    }
  });

  await t.test("a change whose audit row cannot be written is not made", async () => {
    const { name, token } = await access.member();
    await access.state.write([{ sql: "DROP TABLE weir.config_audit_events" }]);
    await assert.rejects(accounts.disable(OPERATOR, name), { reason: "state_unavailable" });
    assert.ok(await authenticate(token));
  });
});
