/**
 * What twenty policies add to a call. Two deployments that differ only in their policies answer
 * the same query in turn, so that a change in the machine's load touches both alike.
 *
 *   node --import tsx bench/policies.ts
 */
import { deploy, typed } from "../test/support/deployment.ts";
import { series } from "../test/support/series.ts";

const BUDGET_MS = 0.3;
const WARM_UP = 500;
const CALLS = 3000;

const SCHEMA = `
  CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, total REAL);
  ${series(1000)}
  INSERT INTO orders SELECT i, 'shipped', i * 1.5 FROM n`;
const QUERIES = {
  "key lookup": "SELECT id, status, total FROM orders WHERE id = :id",
  "50 rows": "SELECT id, status, total FROM orders WHERE id >= :id AND id < :id + 50",
};

/** None matches, so each is evaluated to its end. */
const onRequest = (n: number) => [
  `"payroll_${n}" in request.tables`,
  `principal.email.endsWith("@team${n}.example.com") && request.tool == "data__query"`,
  `has(request.arguments.limit) && request.arguments.limit > 9${n}`,
  `request.mode == "sql" && request.arguments.sql.matches("(?i)secret_${n}|ssn")`,
];
const onResponse = (n: number) => `response.columns.exists(c, c.name == "salary_${n}")`;
const POLICIES = [1, 2, 3, 4]
  .flatMap((n) => [
    ...onRequest(n).map((when) => ({ when, stage: "request" })),
    { when: onResponse(n), stage: "response" },
  ])
  .map((policy, index) => ({ ...policy, name: `policy-${index}`, action: "deny" }));

const median = (times: number[]) => times.sort((a, b) => a - b)[times.length >> 1] ?? Number.NaN;

await using plain = await deploy({ schema: SCHEMA });
await using governed = await deploy({ schema: SCHEMA, config: { policies: POLICIES } });

for (const [name, sql] of Object.entries(QUERIES)) {
  const without = { site: plain, times: [] as number[] };
  const withPolicies = { site: governed, times: [] as number[] };
  for (let call = -WARM_UP; call < CALLS; call++) {
    const parameters = typed({ id: BigInt(1 + (Math.abs(call) % 900)) });
    for (const { site, times } of call % 2 ? [without, withPolicies] : [withPolicies, without]) {
      const start = performance.now();
      await site.query(sql, { parameters });
      if (call >= 0) times.push(performance.now() - start);
    }
  }
  const [before, after] = [median(without.times), median(withPolicies.times)];
  console.log(
    `${name}: median ${before.toFixed(3)} ms with no policies, ${after.toFixed(3)} ms with ` +
      `${POLICIES.length}; added ${(after - before).toFixed(3)} ms (budget ${BUDGET_MS} ms)`,
  );
  if (!(after - before < BUDGET_MS)) process.exitCode = 1;
}
