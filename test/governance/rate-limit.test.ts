import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { rateLimit } from "../../src/governance/rate-limit.ts";
import { addAccount, openLogin } from "../support/accounts.ts";
import { deploy, refused } from "../support/deployment.ts";
import { seeded } from "../support/seeds.ts";

/** Returns a function that makes a call at a given millisecond, and gives its hint if refused. */
function limiter(config) {
  let nowMs = 0;
  const count = rateLimit(config, { elapsed: () => BigInt(nowMs) * 1_000_000n });
  return (atMs, principal = "a") => {
    nowMs = atMs;
    try {
      count(principal);
      return undefined;
    } catch (error) {
      assert.equal(error.label, "rate_limited");
      return error.hint;
    }
  };
}

test("a refusal says when to retry, and does not itself count", () => {
  const callAt = limiter({ requests: 2, per_seconds: 60 });
  assert.deepEqual([callAt(0), callAt(30_000)], [undefined, undefined]);
  assert.match(callAt(40_500), /Retry in 20 s/);
  assert.match(callAt(59_999), /Retry in 1 s/);
  assert.equal(callAt(59_999, "b"), undefined);
  assert.equal(callAt(60_000), undefined);
  assert.match(callAt(60_001), /Retry in 30 s/);
});

test("no window admits too many calls, and none is refused for long-gone ones", () => {
  const gaps = fc.array(fc.oneof(fc.nat(60), fc.nat(4000)), { maxLength: 80, size: "max" });
  const property = fc.property(fc.integer({ min: 1, max: 8 }), gaps, (requests, gapsMs) => {
    const callAt = limiter({ requests, per_seconds: 6 });
    const admitted = [];
    let now = 0;
    const within = (spanMs) => admitted.filter((at) => now - at < spanMs).length;
    for (const gap of gapsMs) {
      now += gap;
      if (callAt(now) === undefined) admitted.push(now);
      else assert.ok(within(6100) >= requests);
      assert.ok(within(6000) <= requests);
    }
  });
  fc.assert(property, seeded(5, 200));
});

test("a principal's limit covers all of its credentials and tools, and no one else", async () => {
  await using site = await deploy({ config: { rate_limit: { requests: 2, per_seconds: 3600 } } });
  const login = await openLogin(site.services, site);
  const scope = { capabilities: ["discover", "admin_sql"] };
  const other = await addAccount(site.services, "dev-002@example.com", "admin", scope);

  await site.query("SELECT 1");
  await site.weir.callTool(login.token, "data__catalog", {});
  await refused(site.query("SELECT 1"), "rate_limited", /Retry in \d+ s/);
  await refused(site.weir.callTool(login.token, "data__catalog", {}), "rate_limited");

  const sql =
    "SELECT count(*), count(data_query_id) FROM audit_events WHERE outcome = 'rate_limited'";
  const { rows } = await site.weir.callTool(other.token, "data__query", { sql });
  assert.deepEqual(
    rows[0].map(({ value }) => value),
    ["2", "0"],
  );
});
