import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

/** Serves a Weir on a free port with this runtime's own server. Use it with `await using`. */
export async function listen(weir, options = {}) {
  const { serve } = await ("Deno" in globalThis
    ? import("../../adapters/deno/serve.ts")
    : import("../../adapters/node/serve.ts"));
  const server = await serve(weir, { port: 0, ...options });
  return { ...server, [Symbol.asyncDispose]: server.close };
}

/**
 * The SDK's real client, connected to an endpoint such as `${server.url}/mcp/admin`. Use it with
 * `await using`. `options` go to its transport: `{ fetch }` reaches a Weir without a socket.
 */
export function connect(url, token, options = {}) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return connectOver(new StreamableHTTPClientTransport(new URL(url), { requestInit, ...options }));
}

/** The SDK's real client on any transport, with shorthands for Weir's tools. */
export async function connectOver(transport) {
  const client = new Client({ name: "weir-tests", version: "1.0.0" });
  await client.connect(transport);

  /** Resolves to the tool's document, or rejects with an error that has `label` and `hint`. */
  async function call(name, input = {}, options = {}) {
    const result = await client.callTool({ name, arguments: input }, undefined, options);
    const [first, hint] = result.content.map(({ text }) => text);
    if (result.isError) throw Object.assign(new Error(first), { label: first, hint });
    assert.equal(hint, undefined);
    return JSON.parse(first);
  }

  return Object.assign(client, {
    call,
    query: (sql, rest = {}, options = {}) => call("data__query", { sql, ...rest }, options),
    toolNames: async () => (await client.listTools()).tools.map(({ name }) => name),
    [Symbol.asyncDispose]: () => client.close(),
  });
}
