import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { addAccount, OPERATOR } from "../support/accounts.ts";
import { deploy, refused, startInstance, typed } from "../support/deployment.ts";
import { assertRefused, queryCall, rpc, send } from "../support/http.ts";
import { connect, listen } from "../support/mcp.ts";

const SCHEMA = "CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (9223372036854775807)";
const EVERY_TOOL = {
  datasets: { t: { table: "t", measures: { count: { aggregate: "count" } } } },
  reports: { coaching_context: { query: { dataset: "t", measures: ["count"] } } },
  policies: [{ name: "held", when: "false", action: "approve" }],
};

function assertFlat(schema, path) {
  for (const keyword of ["oneOf", "anyOf", "allOf", "not", "$ref"]) {
    assert.ok(!(keyword in schema), `${path} has ${keyword}`);
  }
  assert.equal(typeof schema.type, "string", `${path} has no type`);
  if (schema.type === "array") assertFlat(schema.items ?? {}, `${path}[]`);
  for (const [name, property] of Object.entries(schema.properties ?? {})) {
    assertFlat(property, `${path}.${name}`);
  }
}

test("the SDK's client", async (t) => {
  await using deployment = await deploy({ schema: SCHEMA, config: EVERY_TOOL });
  const { weir, services, token, email } = deployment;
  const { id } = await services.access.accounts.find(email);
  await services.access.grants.set(OPERATOR, id, {
    capabilities: ["discover", "query", "admin_sql"],
    datasets: [{ dataset: "t", fields: ["count"], row_policy: [] }],
    content: false,
  });
  await using server = await listen(weir);
  await using client = await connect(`${server.url}/mcp/admin`, token);

  await t.test("is told the package's version, and is given no session", async () => {
    const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url)));
    assert.equal(client.getServerVersion().version, version);
    assert.equal(client.transport.sessionId, undefined);
    assert.deepEqual(await client.ping(), {});
  });

  await t.test("lists every tool as read-only, with a flat schema, in under 6 KB", async () => {
    const listing = await client.listTools();
    assert.equal(listing.tools.length, 5);
    assert.ok(JSON.stringify(listing).length < 6000, `${JSON.stringify(listing).length} bytes`);
    for (const { name, inputSchema, annotations } of listing.tools) {
      assert.equal(annotations.readOnlyHint, true);
      assertFlat(inputSchema, name);
    }
  });

  await t.test("gets the document as compact JSON in one text block", async () => {
    const input = { sql: "SELECT a, :note AS note FROM t", parameters: typed({ note: "é😀" }) };
    const { content, isError } = await client.callTool({ name: "data__query", arguments: input });
    const document = JSON.parse(content[0].text);
    assert.deepEqual(content, [{ type: "text", text: JSON.stringify(document) }]);
    assert.equal(isError, undefined);
    assert.deepEqual(document.rows, [Object.values(typed({ a: 2n ** 63n - 1n, note: "é😀" }))]);
  });

  await t.test("gets a failure as a label and a hint", () =>
    refused(client.query("SELECT a::text FROM t"), "invalid_request", /CAST/),
  );

  await t.test("may fill the other forms' arguments with empty values", async () => {
    const { rows } = await client.query("SELECT 1", { dataset: "", measures: [], report: null });
    assert.equal(rows.length, 1);
  });

  await t.test("is listed only the tools of its token", async () => {
    const scoped = await services.access.tokens.create(OPERATOR, id, { tools: ["data__catalog"] });
    await using other = await connect(`${server.url}/mcp`, scoped.token);
    assert.deepEqual(await other.toolNames(), ["data__catalog"]);
    await refused(other.query("SELECT 1"), "access_denied");
    await services.access.tokens.revoke(OPERATOR, scoped.id);
    await assert.rejects(other.listTools(), { code: 401 });
  });

  await t.test("may initialize on one instance and call another", async () => {
    await using second = await startInstance(deployment.configFile, token);
    let target = weir;
    const fetch = (url, init) => target.fetch(new Request(url, init));
    await using roaming = await connect("http://localhost/mcp/admin", token, { fetch });
    target = second.weir;
    assert.equal((await roaming.query("SELECT 1")).complete, true);
  });
});

test("the MCP endpoints", async (t) => {
  await using deployment = await deploy();
  const { weir, services, token, logs } = deployment;
  const post = (options, path = "/mcp/admin") => send(weir, "POST", path, { token, ...options });

  await t.test("challenge a missing or unknown credential", async () => {
    for (const path of ["/mcp/admin", "/mcp"]) {
      for (const authorization of ["", "Bearer", "Bearer weir_unknown", `Basic ${token}`]) {
        const response = await post({ body: rpc("ping"), headers: { authorization } }, path);
        assertRefused(response, 401, "unauthenticated");
        assert.match(response.headers.get("www-authenticate"), /^Bearer realm=/);
      }
    }
  });

  await t.test("keep /mcp/admin for administrators", async () => {
    const viewer = await addAccount(services, "viewer@example.com", "viewer");
    const list = { token: viewer.token, body: rpc("tools/list") };
    assertRefused(await post(list), 403, "access_denied");
    assert.deepEqual((await post(list, "/mcp")).body.result, { tools: [] });
  });

  await t.test("refuse a credential in the URL, even beside a valid header", async () => {
    for (const name of ["token", "access_token", "API_KEY", "%74oken", "agentctl_session"]) {
      for (const path of ["/mcp/admin", "/mcp"]) {
        const response = await post({ body: rpc("ping") }, `${path}?${name}=${token}`);
        assertRefused(response, 400, "credential_in_url");
      }
    }
    assertRefused(await send(weir, "GET", "/mcp/admin?token="), 400, "credential_in_url");
    assert.equal((await post({ body: rpc("ping") }, "/mcp?transport=http")).status, 200);
  });

  await t.test("open no stream and end no session", async () => {
    for (const method of ["GET", "DELETE"]) {
      const response = await send(weir, method, "/mcp", { token });
      assertRefused(response, 405, "method_not_allowed");
      assert.equal(response.headers.get("allow"), "POST");
    }
  });

  await t.test("refuse what is not one JSON-RPC message", async () => {
    const invalidUtf8 = new TextEncoder().encode(JSON.stringify(queryCall("SELECT '~'")));
    invalidUtf8[invalidUtf8.indexOf(0x7e)] = 0xff;
    for (const [text, code] of [
      ["", -32700],
      ["{", -32700],
      [invalidUtf8, -32700],
      ["[".repeat(200_000) + "]".repeat(200_000), -32700],
      [JSON.stringify([queryCall("SELECT 1")]), -32600],
      ["null", -32600],
      ['{"id":1,"method":"ping"}', -32600],
      ['{"jsonrpc":"2.0","id":null,"method":"ping"}', -32600],
      ['{"jsonrpc":"2.0","id":1}', -32600],
    ]) {
      const { status, body } = await post({ text });
      assert.deepEqual([status, body.error.code], [400, code]);
    }
    const form = { body: rpc("ping"), headers: { "content-type": "text/plain" } };
    assertRefused(await post(form), 415, "unsupported_media_type");
  });

  await t.test("answer every request, and acknowledge a notification", async () => {
    assert.equal((await post({ body: rpc("resources/list") })).body.error.code, -32601);
    assert.equal((await post({ body: rpc("__proto__") })).body.error.code, -32601);
    for (const body of [rpc("ping", { _meta: 7 }), rpc("initialize", {})]) {
      const { error } = (await post({ body })).body;
      assert.deepEqual(error, { code: -32602, message: "The params are not valid." });
    }
    assert.equal((await post({ body: rpc("ping", {}, "a") })).body.id, "a");
    const initialized = { jsonrpc: "2.0", method: "notifications/initialized" };
    assert.equal((await post({ body: initialized })).status, 202);
  });

  await t.test("refuse a protocol version that they do not speak", async () => {
    const statusOf = async (version) =>
      (await post({ body: rpc("ping"), headers: { "mcp-protocol-version": version } })).status;
    assert.deepEqual([await statusOf("2025-06-18"), await statusOf("1999-01-01")], [200, 400]);
  });

  await t.test("record a malformed call as an attempt", async () => {
    for (const params of [
      undefined,
      { name: 7 },
      { name: "data__nothing" },
      { name: "data__query", arguments: "SELECT 1" },
      { name: "data__query", arguments: ["SELECT 1"] },
    ]) {
      logs.length = 0;
      const { result } = (await post({ body: rpc("tools/call", params) })).body;
      assert.deepEqual([result.isError, result.content[0].text], [true, "invalid_request"]);
      assert.deepEqual(
        logs.map(({ event, outcome }) => [event, outcome]),
        [["call", "invalid_request"]],
      );
    }
  });
});

async function assertFailsClosed({ weir, token }) {
  await using server = await listen(weir);
  await using client = await connect(`${server.url}/mcp/admin`, token);
  assert.deepEqual(await client.toolNames(), []);
  await refused(client.query("SELECT 1"), "unavailable");
  await refused(client.call("data__catalog"), "unavailable");
}

test("with Data switched off, a client connects to no tools and its calls fail", async () => {
  await using deployment = await deploy({ config: { enabled: false } });
  await assertFailsClosed(deployment);
});

test("with the state store down, a client connects to no tools and its calls fail", async () => {
  await using deployment = await deploy();
  await deployment.state.write([{ sql: "ALTER TABLE weir.credentials RENAME TO away" }]);
  await assertFailsClosed(deployment);
});
