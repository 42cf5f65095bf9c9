/**
 * What twenty policies add to a call. Two deployments that differ only in their policies answer
 * the same query in turn, so that a change in the machine's load touches both alike.
 *
 *   node --import tsx bench/policies.ts
 */
import { deploy, typed } from "../test/support/deployment.ts";
import { KEY_LOOKUP, ORDERS_SCHEMA } from "./support/order-data.ts";
import { timeInTurns } from "./support/timing.ts";

const BUDGET_MS = 0.3;
const WARM_UP = 500;
const CALLS = 3000;

const QUERIES = {
  "key lookup": KEY_LOOKUP,
  "50 rows": "SELECT id, status, total FROM orders WHERE id >= :id AND id < :id + 50",
};
const IDS = Array.from({ length: 900 }, (_, index) => typed({ id: BigInt(index + 1) }));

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

await using plain = await deploy({ schema: ORDERS_SCHEMA });
await using governed = await deploy({ schema: ORDERS_SCHEMA, config: { policies: POLICIES } });

for (const [name, sql] of Object.entries(QUERIES)) {
  const calls = [plain, governed].map(
    (site) => (round: number) => site.query(sql, { parameters: IDS[round % IDS.length] }),
  );
  await timeInTurns(calls, WARM_UP);
  const [before, after] = await timeInTurns(calls, CALLS);
  console.log(
    `${name}: median ${before.toFixed(3)} ms with no policies, ${after.toFixed(3)} ms with ` +
      `${POLICIES.length}; added ${(after - before).toFixed(3)} ms (budget ${BUDGET_MS} ms)`,
  );
  if (!(after - before < BUDGET_MS)) process.exitCode = 1;
}
