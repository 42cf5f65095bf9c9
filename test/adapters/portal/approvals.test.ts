import assert from "node:assert/strict";
import { addAccount } from "../../support/accounts.ts";
import { deploy, refused, typed } from "../../support/deployment.ts";
import { browserTest, openPortal } from "./browser.ts";

const policies = [{ name: "hold-sql", when: 'request.mode == "sql"', action: "approve" }];

browserTest("the approvals page", async (t) => {
  await using deployment = await deploy({ config: { policies } });
  const viewer = await addAccount(deployment.services, "viewer@example.com", "viewer");
  await using portal = await openPortal(deployment.weir);
  const { page, press, sees, visit } = portal;
  const held = deployment.rows("SELECT :word AS w -- <b>\u202Ehidden", {
    parameters: typed({ word: "classified" }),
  });

  await t.test("shows a viewer metadata only, among the pages that a viewer can use", async () => {
    await portal.signIn(viewer);
    await visit("Approvals");
    await sees("hold-sql");
    assert.doesNotMatch(await page.content(), /SELECT|classified/);
    assert.equal(await page.getByRole("main").getByRole("button").count(), 0);
    const links = await page.getByRole("navigation").getByRole("link").allTextContents();
    assert.deepEqual(links, ["Catalog", "Approvals1 waiting", "Tokens"]);
    await press("Sign out");
  });

  await t.test("shows an administrator the request, hidden characters included", async () => {
    await portal.signIn(deployment);
    await sees("classified");
    const sql = await page.locator("pre").first().textContent();
    assert.equal(sql, "SELECT :word AS w -- <b>U+202Ehidden");
    await portal.fitsPhone();
  });

  await t.test("lets an approved call run", async () => {
    await press("Approve");
    assert.deepEqual(await held, [["classified"]]);
    await sees("Nothing is waiting");
  });

  await t.test("finds a new request by itself, and denies it", async () => {
    await Promise.all([refused(deployment.query("SELECT 2"), "approval_denied"), press("Deny")]);
    await sees("Nothing is waiting");
    const ended = (await portal.rowsOf("Ended approvals")).map((row) => [row[0], row.at(-1)]);
    assert.deepEqual(ended.sort(), [
      ["approved", "You"],
      ["denied", "You"],
    ]);
  });

  await t.test("can approve the console's own query, which goes on waiting", async () => {
    await visit("SQL console");
    await portal.run("SELECT 42");
    await visit("Approvals");
    await press("Approve");
    await visit("SQL console");
    assert.deepEqual(await portal.rowsOf("Rows"), [["42"]]);
  });
});
