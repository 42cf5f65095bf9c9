import assert from "node:assert/strict";
import { test } from "node:test";
import { webhookUrl } from "../../src/governance/webhook.ts";
import { openLogin } from "../support/accounts.ts";
import { deploy } from "../support/deployment.ts";
import { HOLD_REPORTS, held, webhookReceiver } from "../support/governance.ts";
import { eventually } from "../support/waiting.ts";

test("a webhook address is checked at start, and never quoted", () => {
  for (const address of [
    "hunter2",
    "ftp://example.com/hunter2",
    "https://me:hunter2@example.com",
  ]) {
    assert.throws(
      () => webhookUrl(undefined, address),
      ({ path, message }) => path.join(".") === "approvals.webhook" && !message.includes("hunter2"),
    );
  }
  assert.equal(webhookUrl("https://a.example/", "https://b.example/").host, "a.example");
});

test("the webhook is told of each approval, and cannot affect the call", async (t) => {
  let respond = (response) => response.end();
  await using receiver = await webhookReceiver((response) => respond(response));
  const config = { policies: [HOLD_REPORTS], approvals: { webhook: receiver.url } };
  await using site = await deploy({ config });
  const { authority } = await openLogin(site.services, site);
  const { approvals } = site.services.governor;
  const failureOf = (id) =>
    eventually(() =>
      site.logs.find((log) => log.event === "approval_webhook_failed" && log.approval_id === id),
    );

  async function approveOne(answer) {
    respond = answer;
    receiver.received.length = 0;
    const { id, outcome } = await held(site, () => site.query("SELECT 1", { profile: "report" }));
    const { body } = await eventually(() => receiver.received[0]);
    const [listed] = await approvals.listMetadata(authority);
    assert.deepEqual(JSON.parse(body).approval, listed);
    await approvals.decide(authority, id, { decision: "approve" });
    assert.equal((await outcome).rows.length, 1);
    return id;
  }

  await t.test("its body is the approval's metadata", async () => {
    await approveOne((response) => response.end());
    assert.equal(JSON.parse(receiver.received[0].body).event, "approval_requested");
  });

  await t.test("a redirect is not followed", async () => {
    const id = await approveOne((response) =>
      response.writeHead(307, { location: "/moved" }).end(),
    );
    assert.equal((await failureOf(id)).reason, "refused");
    assert.deepEqual(
      receiver.received.map(({ path }) => path),
      ["/hook"],
    );
  });

  await t.test("a broken connection is logged", async () => {
    const id = await approveOne((response) => response.destroy());
    assert.equal((await failureOf(id)).reason, "unreachable");
  });

  await t.test("silence holds up neither the call nor the shutdown", async () => {
    const id = await approveOne(() => {});
    await site.weir.close();
    assert.equal((await failureOf(id)).reason, "no_answer");
  });
});
