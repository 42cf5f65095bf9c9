import assert from "node:assert/strict";
import { once } from "node:events";
import { createConnection } from "node:net";
import { test } from "node:test";
import { MAX_REQUEST_BYTES } from "../../src/tools/arguments.ts";
import { OPERATOR } from "../support/accounts.ts";
import { deploy } from "../support/deployment.ts";
import { assertRefused, rpc, send, signIn } from "../support/http.ts";
import { listen } from "../support/mcp.ts";

/** Writes `lines` to the server's socket, and returns the status that comes back. */
async function rawStatus(server, lines) {
  const socket = createConnection(Number(new URL(server.url).port), "127.0.0.1");
  try {
    socket.write(lines.join("\r\n"));
    const [reply] = await once(socket, "data");
    return Number(String(reply).split(" ")[1]);
  } finally {
    socket.destroy();
  }
}

test("a request", async (t) => {
  const globals = [Request, Response];
  const portal = async (path) =>
    path === "/" ? { body: "<!doctype html>", contentType: "text/html" } : undefined;
  const config = { hosts: ["Data.example.com", "other.example.com:8443"] };
  await using deployment = await deploy({ config, options: { portal } });
  const { weir, services, token } = deployment;
  await using server = await listen(weir);
  const ping = (options) => send(weir, "POST", "/mcp", { token, body: rpc("ping"), ...options });

  await t.test("may name loopback or a configured host, with or without a port", async () => {
    for (const host of [
      "localhost",
      "127.0.0.1:9",
      "[::1]:8080",
      "data.example.com",
      "DATA.example.com.:8443",
      "other.example.com",
      "other.example.com:8443",
    ]) {
      const statusLine = ["GET /metrics HTTP/1.1", `Host: ${host}`, "", ""];
      assert.equal(await rawStatus(server, statusLine), 401, host);
      assert.equal((await ping({ headers: { origin: `https://${host}` } })).status, 200, host);
    }
  });

  await t.test("may name no other Host or Origin", async () => {
    for (const host of [
      "example.com",
      "localhost.example.com",
      "127.0.0.1.example.com",
      "x.data.example.com",
      "other.example.com:9",
      "192.0.2.1",
    ]) {
      assert.equal(await rawStatus(server, ["GET / HTTP/1.1", `Host: ${host}`, "", ""]), 403, host);
      const foreign = { headers: { origin: `https://${host}` } };
      assertRefused(await ping(foreign), 403, "cross_site_request");
    }
    assert.equal(await rawStatus(server, ["GET / HTTP/1.1", "Host: [", "", ""]), 400);
    for (const origin of ["null", "", "file://localhost", "http://localhost@example.com"]) {
      assertRefused(await ping({ headers: { origin } }), 403, "cross_site_request");
    }
  });

  await t.test("for /healthz may also name an address, as a probe does", async () => {
    const statusOf = (host) =>
      rawStatus(server, ["GET /healthz HTTP/1.1", `Host: ${host}`, "", ""]);
    assert.deepEqual([await statusOf("192.0.2.1:80"), await statusOf("example.com")], [200, 403]);
  });

  await t.test("may use the cookie from Weir's own page only", async () => {
    const cookie = `theme=dark; agentctl_session=${await signIn(weir, deployment)}`;
    const statusOf = async (headers, base = undefined) =>
      (await ping({ token: undefined, base, headers: { cookie, ...headers } })).status;
    const site = "https://data.example.com";
    assert.equal(await statusOf({}), 200);
    assert.equal(await statusOf({ origin: "http://localhost:8080" }), 200);
    assert.equal(await statusOf({ origin: site }, "http://data.example.com:443"), 200);
    assert.equal(await statusOf({ origin: site }), 200, "behind a proxy that rewrites Host");

    assert.equal(await statusOf({ origin: "http://localhost:3000" }), 403);
    assert.equal(await statusOf({ origin: `${site}:3000` }, site), 403);
    assert.equal(await statusOf({ origin: "http://localhost:8080" }, site), 403);
    assert.equal(await statusOf({ "sec-fetch-site": "same-site" }), 403);
    assert.equal(await statusOf({ "content-type": "text/plain" }), 403);
  });

  await t.test("never falls back to the cookie, nor takes a token from it", async () => {
    const cookie = `agentctl_session=${await signIn(weir, deployment)}`;
    assert.equal((await ping({ token: "weir_unknown", headers: { cookie } })).status, 401);
    const headers = { cookie: `agentctl_session=${token}` };
    assert.equal((await ping({ token: undefined, headers })).status, 401);
  });

  await t.test("may be as large as the limit, and no larger", async () => {
    const padded = (size) => JSON.stringify(rpc("ping")).padEnd(size);
    assert.equal((await ping({ text: padded(MAX_REQUEST_BYTES) })).status, 200);
    assertRefused(await ping({ text: padded(MAX_REQUEST_BYTES + 1) }), 413, "request_too_large");
  });

  await t.test("that is too large is refused before it has all arrived", async () => {
    const head = ["POST /mcp HTTP/1.1", "Host: localhost", `Authorization: Bearer ${token}`];
    assert.equal(await rawStatus(server, [...head, "Content-Length: 99999999", "", "{"]), 413);
    const size = MAX_REQUEST_BYTES + 1;
    const chunk = [size.toString(16), " ".repeat(size), ""];
    assert.equal(
      await rawStatus(server, [...head, "Transfer-Encoding: chunked", "", ...chunk]),
      413,
    );
  });

  await t.test("that arrives slowly does not outlast its token", async () => {
    const { accounts, tokens } = services.access;
    const slow = await tokens.create(OPERATOR, (await accounts.find(deployment.email)).id);
    const { readable, writable } = new TransformStream();
    const response = ping({ token: slow.token, text: readable });
    await tokens.revoke(OPERATOR, slow.id);
    await new Response(JSON.stringify(rpc("tools/list"))).body.pipeTo(writable);
    assert.equal((await response).status, 401);
  });

  await t.test("is never answered with something to cache or sniff", async () => {
    for (const path of ["/", "/healthz", "/metrics", "/mcp", "/nothing"]) {
      const { headers } = await send(weir, "GET", path);
      assert.equal(headers.get("cache-control"), "no-store");
      assert.equal(headers.get("x-content-type-options"), "nosniff");
    }
  });

  await t.test("for the portal gets a strict content security policy", async () => {
    const { body, headers } = await send(weir, "GET", "/");
    assert.equal(body, "<!doctype html>");
    assert.match(headers.get("content-security-policy"), /^default-src 'none'; script-src 'self';/);
    assertRefused(await send(weir, "GET", "/nothing"), 404, "not_found");
  });

  await t.test("is served without replacing the process's Request and Response", () => {
    assert.deepEqual([Request, Response], globals);
  });
});
