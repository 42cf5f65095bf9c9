import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { CAPABILITIES } from "../../src/access/authority.ts";
import { ORDERS, REPORTS, SCHEMA } from "../semantic/shop.ts";
import { OPERATOR } from "../support/accounts.ts";
import { addCaller, fieldNames, filter, scopeOf } from "../support/callers.ts";
import { deploy } from "../support/deployment.ts";
import { rpc, send } from "../support/http.ts";
import { LABELS } from "../support/labels.ts";
import { randomTables, schemaSql } from "../support/random-sql.ts";
import { seededRandom } from "../support/seeds.ts";

/** Stored only where nothing is published. */
const SECRET = "secret_7f3a91";
const INTERNAL_ERROR = -32603;
/** With sound stores and a free slot, these can only be an exception or the death of the engine. */
const BREAKDOWNS = /^(execution|source|state|release|capacity)_unavailable$/;

/** A deployment in this process, with a real engine, that judges each reply that it gives. */
export async function startSubject(seed) {
  const tables = randomTables(seededRandom(seed));
  const site = await deploy({
    schema: `${SCHEMA} ${schemaSql(tables)};
      UPDATE buyers SET password_hash = '${SECRET}';
      CREATE TABLE login_tokens AS SELECT 1 AS id, '${SECRET}' AS k`,
    config: {
      datasets: { orders: ORDERS },
      reports: { ...REPORTS, coaching_context: REPORTS.latest },
      "limits.interactive.runtime_seconds": 2,
      "limits.memory_bytes": 256 * 2 ** 20,
    },
  });
  const { access } = site.services;
  const fields = fieldNames(ORDERS);
  const everything = scopeOf("orders", fields, [], { capabilities: CAPABILITIES, content: true });
  await access.grants.set(OPERATOR, (await access.accounts.find(site.email)).id, everything);
  const fenced = await addCaller(
    site,
    scopeOf("orders", fields, [filter("region", "eq", "north")]),
  );
  const awaitEngine = () => site.query("SELECT 1", { profile: "report" });
  await awaitEngine();

  /** Sends a body to `/mcp`, and resolves to a word for what became of it. */
  async function post(text, token = site.token) {
    site.logs.length = 0;
    const { status, body } = await send(site.weir, "POST", "/mcp", { token, text });
    assert.ok(!JSON.stringify(body).includes(SECRET), "a hidden value was sent");
    for (const event of site.logs) {
      assert.ok(event.level === "info" && !BREAKDOWNS.test(event.reason), JSON.stringify(event));
    }
    assert.ok([200, 202, 400, 413].includes(status), `status ${status}`);
    if (status !== 200) return `HTTP ${status}`;
    assert.notEqual(body.error?.code, INTERNAL_ERROR, body.error?.message);
    if (body.error) return `JSON-RPC ${body.error.code}`;
    if (!body.result.isError) return "answered";
    const [{ text: label }] = body.result.content;
    assert.ok(LABELS.has(label), `${label} is no label`);
    if (/^deadline|memory$/.test(label)) await awaitEngine();
    return label;
  }

  return {
    tables,
    config: parse(readFileSync(site.configFile, "utf8")),
    fencedToken: fenced.token,
    post,
    call: (name, input, token = site.token) =>
      post(JSON.stringify(rpc("tools/call", { name, arguments: input })), token),
    [Symbol.asyncDispose]: site[Symbol.asyncDispose],
  };
}
