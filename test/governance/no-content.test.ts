import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openLogin } from "../support/accounts.ts";
import { deploy, editConfig, refused, startInstance, typed } from "../support/deployment.ts";
import { HOLD_REPORTS, held, webhookReceiver } from "../support/governance.ts";
import { everythingIn, stateTest } from "../support/state.ts";
import { eventually } from "../support/waiting.ts";

const MARKER = "zq7marker";
const onSql = (text) => `request.mode == "sql" && request.arguments.sql.contains("${text}")`;
const POLICIES = [
  HOLD_REPORTS,
  { name: "watch", when: "true", action: "audit" },
  { name: "deny", when: onSql("to_deny"), action: "deny" },
  { name: "fail", when: `${onSql("to_fail")} && int(request.arguments.sql) > 0`, action: "deny" },
  { name: "block", stage: "response", when: onSql("to_block"), action: "deny" },
  { name: "hold", stage: "response", when: onSql("to_hold"), action: "approve" },
];

/** Every byte of a SQLite state store's files, or every row of a PostgreSQL one. */
async function contentsOf(store) {
  if (store.address.kind === "postgres") return await everythingIn(await store.open());
  const folder = dirname(store.address.path);
  return readdirSync(folder)
    .map((file) => readFileSync(join(folder, file), "latin1"))
    .join();
}

stateTest("nothing that a caller or approver wrote is stored, logged or sent", async (store) => {
  await using receiver = await webhookReceiver();
  await using site = await deploy({
    schema: `CREATE TABLE notes (body TEXT); INSERT INTO notes VALUES ('${MARKER} in a row')`,
    state: store.setting,
    config: { policies: POLICIES, approvals: { webhook: receiver.url } },
  });
  editConfig(site.configFile, { "approvals.timeout_seconds": 0.05 });
  await using hasty = await startInstance(site.configFile, site.token);
  const { authority } = await openLogin(site.services, site);
  const ask = (label, rest = {}, on = site) =>
    on.query(`SELECT body AS ${MARKER}, '${MARKER}', :${MARKER} AS ${label} FROM notes`, {
      parameters: typed({ [MARKER]: MARKER }),
      ...rest,
    });
  async function decided(on, decision, start) {
    const { id, outcome } = await held(site, start);
    const justification = `It only selects '${MARKER}', and returns ${MARKER} in a row.`;
    const { approval } = await on.services.governor.approvals.decide(authority, id, {
      decision,
      justification,
    });
    assert.equal(approval.justification_bytes, justification.length);
    return outcome;
  }
  const askReport = (on = site) => ask("held", { profile: "report" }, on);

  assert.match((await ask("allowed")).rows[0][0].value, new RegExp(MARKER));
  const errors = [
    await refused(ask("to_deny"), "policy_denied"),
    await refused(ask("to_fail"), "policy_denied"),
    await refused(ask("to_block"), "response_blocked"),
    await refused(askReport(hasty), "approval_expired"),
    await refused(
      decided(site, "deny", () => ask("to_hold")),
      "approval_denied",
    ),
    await refused(site.weir.callTool(site.token, MARKER, { [MARKER]: 1 }), "invalid_request"),
    await refused(site.query(`SELECT json('${MARKER}')`), "invalid_request"),
  ];
  for (const on of [site, hasty]) {
    assert.equal((await decided(on, "approve", askReport)).rows.length, 1);
    errors.push(await refused(decided(on, "deny", askReport), "approval_denied"));
  }
  await eventually(() => receiver.received.length === 6);
  const approvals = await site.services.governor.approvals.listMetadata(authority);
  assert.equal(approvals.filter(({ state }) => state === "expired").length, 1);
  const metrics = await site.services.metrics.render();
  const whileOpen = await contentsOf(store);
  await Promise.all([site.weir.close(), hasty.weir.close()]);
  const afterClose = await contentsOf(store);
  assert.match(afterClose, /approval_expired/);

  const logs = [...site.logs, ...hasty.logs];
  const places = {
    whileOpen,
    afterClose,
    logs,
    errors,
    approvals,
    metrics,
    sent: receiver.received,
  };
  for (const [place, contents] of Object.entries(places)) {
    assert.ok(!JSON.stringify(contents).includes(MARKER), `the marker is in ${place}`);
  }
});
