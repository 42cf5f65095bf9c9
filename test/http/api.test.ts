import assert from "node:assert/strict";
import { test } from "node:test";
import { createRouter } from "../../src/http/router.ts";
import { addAccount } from "../support/accounts.ts";
import { deploy, refused, startInstance } from "../support/deployment.ts";
import { assertRefused, rpc, send, signIn } from "../support/http.ts";
import { eventually } from "../support/waiting.ts";

const LOGIN = "/api/v1/auth/login";
const ME = "/api/v1/auth/me";

test("logging in", async (t) => {
  await using deployment = await deploy({ config: { hosts: ["data.example.com"] } });
  const { weir, services, email, password, token } = deployment;
  const body = { email, password };

  await t.test("gives a token, and a cookie that scripts and other sites cannot use", async () => {
    const response = await send(weir, "POST", LOGIN, { body });
    assert.deepEqual(Object.keys(response.body), ["token"]);
    const [cookie, ...attributes] = response.headers.get("set-cookie").split("; ");
    assert.equal(cookie, `agentctl_session=${response.body.token}`);
    assert.match(attributes.join(), /^Path=\/,Max-Age=4\d{4},HttpOnly,SameSite=Strict$/);
    const me = (await send(weir, "GET", ME, { headers: { cookie } })).body;
    assert.deepEqual([me.name, me.role, me.credential], [email, "admin", "login"]);
  });

  await t.test("on a public name gives a cookie for HTTPS only", async () => {
    const { headers } = await send(weir, "POST", LOGIN, { body, base: "http://data.example.com" });
    assert.match(headers.get("set-cookie"), /; Secure$/);
  });

  await t.test("is refused alike for a wrong password and an unknown account", async () => {
    const wrong = await send(weir, "POST", LOGIN, { body: { email, password: "wrong" } });
    const unknown = await send(weir, "POST", LOGIN, { body: { email: "x@example.com", password } });
    assertRefused(wrong, 401, "invalid_credentials");
    assert.deepEqual(unknown.body, wrong.body);
    assert.equal(wrong.headers.get("set-cookie"), null);
    assertRefused(await send(weir, "POST", LOGIN, { body: { email } }), 400, "invalid_request");
  });

  await t.test("is refused from a page on another port", async () => {
    const headers = { origin: "http://localhost:3000" };
    assertRefused(await send(weir, "POST", LOGIN, { body, headers }), 403, "cross_site_request");
  });

  await t.test("is throttled, with the time to wait", async () => {
    const guess = { body: { email: "y@example.com", password: "wrong" }, address: "192.0.2.1" };
    const response = await eventually(async () => {
      const attempt = await send(weir, "POST", LOGIN, guess);
      return attempt.status !== 401 && attempt;
    });
    assertRefused(response, 429, "too_many_attempts");
    assert.match(response.headers.get("retry-after"), /^[1-9]\d*$/);
  });

  await t.test("ends with logging out", async () => {
    const login = await signIn(weir, deployment);
    const { status, headers } = await send(weir, "POST", "/api/v1/auth/logout", { token: login });
    assert.equal(status, 204);
    assert.match(headers.get("set-cookie"), /^agentctl_session=; Path=\/; Max-Age=0;/);
    assertRefused(await send(weir, "GET", ME, { token: login }), 401, "unauthenticated");
  });

  await t.test("is off without the UI, while existing logins and tokens work", async () => {
    const portal = async () => ({ body: "", contentType: "text/html" });
    const bare = { fetch: createRouter(services, { ui: false, portal }) };
    assertRefused(await send(bare, "POST", LOGIN, { body }), 404, "not_found");
    assertRefused(await send(bare, "GET", "/"), 404, "not_found");
    const login = await signIn(weir, deployment);
    const grant = await send(bare, "GET", "/api/v1/data-access/admin-sql/grant", { token: login });
    const ping = await send(bare, "POST", "/mcp/admin", { token, body: rpc("ping") });
    assert.deepEqual([grant.status, ping.status], [200, 200]);
  });

  await t.test("needs a signing key, though tokens do not", async () => {
    await using keyless = await startInstance(deployment.configFile, token, {
      signingKey: undefined,
    });
    assertRefused(await send(keyless.weir, "POST", LOGIN, { body }), 503, "unavailable");
    assert.equal((await send(keyless.weir, "GET", ME, { token })).status, 200);
  });
});

test("the API", async (t) => {
  const policies = [{ name: "held", when: "has(request.arguments.profile)", action: "approve" }];
  await using deployment = await deploy({ config: { policies } });
  const { weir, services, token, query } = deployment;
  const admin = await signIn(weir, deployment);
  const viewer = await signIn(weir, await addAccount(services, "viewer@example.com", "viewer"));
  const as = (token, method, path, body = undefined) =>
    send(weir, method, `/api/v1/${path}`, { token, body });

  await t.test("lets a person create, list and revoke their own tokens", async () => {
    const created = await as(admin, "POST", "tokens", { label: "laptop", tools: ["data__query"] });
    assert.equal(created.status, 201);
    const { id, token: secret } = created.body;
    const listed = (await as(admin, "GET", "tokens")).body.tokens;
    const { label, tools, revoked } = listed.find((entry) => entry.id === id);
    assert.deepEqual([label, tools, revoked], ["laptop", ["data__query"], false]);
    assert.ok(!JSON.stringify(listed).includes(secret));

    assert.ok(!JSON.stringify((await as(viewer, "GET", "tokens")).body).includes(id));
    assertRefused(await as(viewer, "DELETE", `tokens/${id}`), 404, "not_found");
    assert.equal((await as(secret, "GET", "auth/me")).status, 200);
    assert.equal((await as(admin, "DELETE", `tokens/${id}`)).status, 204);
    assert.equal((await as(secret, "GET", "auth/me")).status, 401);
    assertRefused(await as(admin, "POST", "tokens", { label: "a\nb" }), 400, "invalid_request");
  });

  await t.test("lets no token see or make tokens", async () => {
    assertRefused(await as(token, "GET", "tokens"), 403, "access_denied");
    assertRefused(await as(token, "POST", "tokens", {}), 403, "access_denied");
    assertRefused(await as(token, "DELETE", "tokens/1"), 403, "access_denied");
  });

  const pending = (reader) =>
    eventually(async () => {
      const { approvals } = (await as(reader, "GET", "approvals")).body;
      return approvals.find(({ state }) => state === "pending");
    });

  await t.test("lets only an administrator's login read and approve a held request", async () => {
    const held = query("SELECT 'held'", { profile: "report" });
    const { id, request } = await pending(admin);
    assert.equal(request.sql, "SELECT 'held'");
    const decide = (who, body = { decision: "approve" }) =>
      as(who, "POST", `approvals/${id}`, body);
    for (const other of [viewer, token]) {
      assert.equal((await pending(other)).request, undefined);
      assertRefused(await decide(other), 403, "access_denied");
    }
    assertRefused(await decide(admin, { decision: "maybe" }), 400, "invalid_request");
    assert.equal((await decide(admin)).body.state, "approved");
    assert.equal((await held).complete, true);
    assertRefused(await decide(admin), 409, "already_decided");
    assertRefused(await as(admin, "POST", "approvals/1", { decision: "deny" }), 404, "not_found");
  });

  await t.test("lets an administrator deny a held request", async () => {
    const held = refused(query("SELECT 1", { profile: "report" }), "approval_denied");
    const body = { decision: "deny", justification: "Too broad." };
    assert.equal(
      (await as(admin, "POST", `approvals/${(await pending(admin)).id}`, body)).status,
      200,
    );
    await held;
  });

  await t.test("gives metrics to any valid credential", async () => {
    assertRefused(await send(weir, "GET", "/metrics"), 401, "unauthenticated");
    const { body, headers } = await send(weir, "GET", "/metrics", { token: viewer });
    assert.match(headers.get("content-type"), /^text\/plain/);
    assert.match(body, /^aicontrols_data_evidence_writes_total\{/m);
  });

  await t.test("answers 503 while the state store is down, yet stays alive", async () => {
    await deployment.state.write([{ sql: "ALTER TABLE weir.credentials RENAME TO away" }]);
    assertRefused(await as(admin, "GET", "tokens"), 503, "unavailable");
    assert.equal((await send(weir, "GET", "/healthz")).status, 200);
  });
});
