import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { queryCall, send } from "../support/http.ts";
import { LABELS, tally } from "../support/labels.ts";
import { seededRandom } from "../support/seeds.ts";
import { series } from "../support/series.ts";
import { eventually } from "../support/waiting.ts";
import { ITEMS } from "./stores.ts";

const CALLERS = 3;
/** Well past the deadline of a query and that of its failure receipt together. */
const HANG_MS = 30_000;

/** A query, and the one integer that it must give. */
function randomQuestion(random) {
  const n = random.between(1, ITEMS);
  const count = `${series(n * 30)} SELECT count(*) FROM n`;
  return random.weighted([
    [8, () => [`SELECT units FROM items WHERE id = ${n}`, 2 * n]],
    [8, () => [`SELECT sum(units) FROM live_items WHERE id <= ${n}`, n * (n + 1)]],
    [3, () => [count, n * 30]],
    [1, () => ["SELECT count(*) >= 0 FROM data_query_rollups", 1]],
  ]);
}

/**
 * Sends one message to the rig's server. Resolves to `{ outcome, rows? }`, where the outcome is
 * `delivered`, a label, `unauthenticated` or `disconnected`. Anything else fails.
 */
export async function ask(rig, message, { token = rig.token, signal = undefined } = {}) {
  const hang = AbortSignal.timeout(HANG_MS);
  const patience = AbortSignal.any(signal ? [hang, signal] : [hang]);
  const remote = { fetch: (request) => fetch(request, { signal: patience }) };
  const options = { base: rig.server.url, token, body: message };
  const response = await send(remote, "POST", "/mcp/admin", options).catch(() => undefined);
  assert.ok(!hang.aborted, "a call hung");
  const answer = readAnswer(response);
  tally(rig.outcomes, answer.outcome);
  if (answer.rows) rig.delivered.set(answer.query_id, answer.rows.length);
  return answer;
}

function readAnswer(response) {
  if (!response) return { outcome: "disconnected" };
  if (response.status === 401) return { outcome: "unauthenticated" };
  assert.equal(response.status, 200);
  const { isError, content } = response.body.result;
  const [{ text }] = content;
  if (!isError) return { outcome: "delivered", ...JSON.parse(text) };
  assert.ok(LABELS.has(text), `${text} is no label`);
  return { outcome: text };
}

/**
 * Runs `work` at a random moment while a few callers are getting results, and checks each of those.
 * A caller whose connection is lost stops. Resolves to the set of outcomes.
 */
export async function underLoad(rig, work, token = rig.token) {
  const outcomes = new Set();
  let running = true;
  async function caller(random) {
    while (running) {
      const [sql, expected] = randomQuestion(random);
      const { outcome, rows } = await ask(rig, queryCall(sql), { token });
      outcomes.add(outcome);
      if (outcome === "disconnected") return;
      if (rows) assert.deepEqual(rows, [[{ type: "integer", value: `${expected}` }]], sql);
      else await sleep(random.between(2, 20));
    }
  }
  const seeds = rig.random.several(CALLERS, CALLERS, () => rig.random.between(0, 2 ** 30));
  const callers = Promise.allSettled(seeds.map(seededRandom).map(caller));
  try {
    await eventually(() => outcomes.has("delivered"));
    await sleep(rig.random.between(0, 100));
    await work();
  } finally {
    running = false;
    await callers;
  }
  for (const { reason } of await callers) assert.ifError(reason);
  return outcomes;
}
