import assert from "node:assert/strict";

/** Sends a request straight to a Weir. `body` goes as JSON, and `text` as it is. */
export async function send(weir, method, path, options = {}) {
  const { token, body, text = JSON.stringify(body), base = "http://localhost:8080" } = options;
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(text !== undefined && { "content-type": "application/json" }),
    ...options.headers,
  };
  const request = new Request(base + path, { method, headers, body: text, duplex: "half" });
  const response = await weir.fetch(request, { address: options.address });
  const reply = await response.text();
  const isJson = response.headers.get("content-type") === "application/json";
  return {
    status: response.status,
    headers: response.headers,
    body: isJson ? JSON.parse(reply) : reply,
  };
}

export function rpc(method, params = undefined, id = 1) {
  return { jsonrpc: "2.0", id, method, params };
}

export function queryCall(sql, id = 1) {
  return rpc("tools/call", { name: "data__query", arguments: { sql } }, id);
}

export function assertRefused(response, status, error) {
  assert.deepEqual([response.status, response.body.error], [status, error]);
}

export async function signIn(weir, { email, password }) {
  const response = await send(weir, "POST", "/api/v1/auth/login", { body: { email, password } });
  assert.equal(response.status, 200);
  return response.body.token;
}

/** How many receipts of a kind the state store holds, optionally with one outcome. */
export async function receipts(state, kind, outcome = undefined) {
  const sql = "SELECT outcome FROM weir.receipts WHERE kind = ?";
  const rows = await state.read({ sql, args: [`admin_sql_${kind}`] });
  return rows.filter((row) => outcome === undefined || row.outcome === outcome).length;
}
