import assert from "node:assert/strict";
import { decodeJwt, SignJWT, UnsecuredJWT } from "jose";
import { OPERATOR } from "../support/accounts.ts";
import { accessOn, stateTest } from "../support/state.ts";
import { gate } from "../support/waiting.ts";

const tally = (results, kind) => results.filter((result) => result.kind === kind).length;

stateTest("logins", async (store, t) => {
  const access = await accessOn(store);
  const { logins, authenticate, clock } = access;

  await t.test("a login lasts twelve hours", async () => {
    const { jwt } = await access.member();
    clock.advance(12 * 3600 - 1);
    assert.equal((await authenticate(jwt)).credential.kind, "login");
    clock.advance(1);
    assert.equal(await authenticate(jwt), undefined);
  });

  await t.test("signing out ends that login everywhere, and nothing else", async () => {
    const { name: email, password, jwt, token } = await access.member();
    const second = await logins.open({ email, password });
    const other = await accessOn(store, { clock });
    await other.logins.close(await other.authenticate(jwt));
    await other.logins.close(await other.authenticate(token));
    assert.equal(await authenticate(jwt), undefined);
    assert.ok((await authenticate(second.token)) && (await authenticate(token)));
  });

  await t.test("only a JWT that a login produced is accepted", async () => {
    const { jwt } = await access.member();
    const claims = decodeJwt(jwt);
    const sign = (key) =>
      new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).sign(new TextEncoder().encode(key));
    const forged = [
      new UnsecuredJWT(claims).encode(),
      await sign("x"),
      await sign(access.signingKey),
    ];
    for (const each of forged) assert.equal(await authenticate(each), undefined);
  });

  await t.test("under another signing key, or none, tokens work and logins do not", async () => {
    const { name: email, password, jwt, token } = await access.member();
    const rotated = await accessOn(store, { clock, signingKey: "another key" });
    const keyless = await accessOn(store, { clock, signingKey: undefined });
    for (const instance of [rotated, keyless]) {
      assert.equal(await instance.authenticate(jwt), undefined);
      assert.ok(await instance.authenticate(token));
    }
    assert.equal(keyless.logins.available, false);
    assert.deepEqual(await keyless.logins.open({ email, password }), { kind: "refused" });
  });

  await t.test("every refusal looks the same and costs one password check", async () => {
    const [known, disabled] = [await access.member(), await access.member()];
    const service = await access.member("service");
    await access.accounts.disable(OPERATOR, disabled.name);
    for (const email of [known.name, disabled.name, service.name, "no@example.com", "\0", ""]) {
      const before = access.passwords.checks;
      const result = await logins.open({ email, password: disabled.password });
      assert.deepEqual([result, access.passwords.checks - before], [{ kind: "refused" }, 1]);
    }
  });

  await t.test("a password changed while it is being checked opens nothing", async () => {
    const { name: email, password } = await access.member();
    const verify = async () => Boolean(await access.accounts.setPassword(OPERATOR, email));
    const racing = await accessOn(store, { clock, passwords: { verify } });
    assert.deepEqual(await racing.logins.open({ email, password }), { kind: "refused" });
  });
});

stateTest("login throttling", async (store, t) => {
  const access = await accessOn(store);
  const { logins, clock, passwords } = access;
  const other = await accessOn(store, { clock, passwords });

  /** Wrong guesses, all at once, shared between two instances. */
  const guess = (count, request) =>
    Promise.all(
      Array.from({ length: count }, (_, n) =>
        (n % 2 ? access : other).logins.open({ password: "wrong", ...request(n) }),
      ),
    );

  await t.test("parallel guesses stop at ten, whether or not the account exists", async () => {
    for (const name of [(await access.member()).name, "nobody@example.com"]) {
      const before = passwords.checks;
      const email = (n) => (n % 3 ? name : name.toUpperCase());
      const results = await guess(40, (n) => ({ email: email(n), address: "192.0.2.1" }));
      assert.deepEqual([tally(results, "refused"), passwords.checks - before], [10, 10]);
      const throttled = results.find(({ kind }) => kind === "throttled");
      assert.deepEqual(throttled, { kind: "throttled", retryAfterSeconds: 30 });
    }
  });

  await t.test("the right password waits too, but never more than 30 seconds", async () => {
    const { name: email, password } = await access.member();
    const address = "192.0.2.2";
    await guess(60, () => ({ email, address }));
    assert.equal((await logins.open({ email, password, address })).kind, "throttled");
    assert.equal((await logins.open({ email, password, address: "192.0.2.3" })).kind, "ok");
    clock.advance(30);
    assert.equal((await logins.open({ email, password, address })).kind, "ok");
  });

  await t.test("guesses from many addresses are capped, and spare the owner's own", async () => {
    const { name: email, password } = await access.member();
    const home = { email, password, address: "203.0.113.9" };
    await logins.open(home);
    const results = await guess(50, (n) => ({ email, address: `198.51.100.${n}` }));
    assert.equal(tally(results, "refused"), 30);
    assert.equal((await logins.open(home)).kind, "ok");
  });

  await t.test("behind one proxy, guesses spare a browser that has signed in before", async () => {
    const { name: email, password } = await access.member();
    const address = "192.0.2.80";
    const owner = { email, password, address, device: "the owner's" };
    await logins.open(owner);
    const results = await guess(30, (n) => ({ email, address, device: `made up ${n}` }));
    assert.equal(tally(results, "refused"), 10);
    assert.equal((await logins.open(owner)).kind, "ok");
    assert.equal(tally(await guess(30, () => ({ ...owner, password: "wrong" })), "refused"), 10);
  });

  await t.test("one IPv6 network cannot spread guesses over many accounts", async () => {
    const spray = (n) => ({ email: `u${n}@example.com`, address: `2001:db8:0:7::${n + 1}` });
    assert.equal(tally(await guess(60, spray), "refused"), 50);
    const [next] = await guess(1, () => ({ email: "u@example.com", address: "2001:db8:0:8::1" }));
    assert.equal(next.kind, "refused");
  });

  await t.test("right passwords are never counted", async () => {
    const { name: email, password } = await access.member();
    for (let n = 0; n < 35; n++) assert.equal((await logins.open({ email, password })).kind, "ok");
  });

  await t.test("an instance checks at most 32 passwords at a time", async () => {
    const finish = gate();
    const verify = () => finish.opened.then(() => false);
    const slow = await accessOn(store, { clock, passwords: { verify } });
    const results = Array.from({ length: 33 }, (_, n) =>
      slow.logins.open({ email: `p${n}@example.com`, password: "wrong", address: `192.0.2.${n}` }),
    );
    assert.equal((await results[32]).kind, "throttled");
    finish.open();
    assert.equal(tally(await Promise.all(results), "refused"), 32);
  });

  await t.test("old counts are removed", async () => {
    clock.advance(31 * 86_400);
    await guess(1, () => ({ email: "last@example.com" }));
    const rows = await access.state.read({ sql: "SELECT COUNT(*) AS n FROM weir.login_marks" });
    assert.deepEqual(rows, [{ n: 3n }]);
  });
});
