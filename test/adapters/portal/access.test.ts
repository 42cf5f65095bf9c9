import assert from "node:assert/strict";
import { NS_PER_DAY, systemClock } from "../../../src/clock.ts";
import { addAccount, OPERATOR } from "../../support/accounts.ts";
import { deploy, refused } from "../../support/deployment.ts";
import { browserTest, openPortal } from "./browser.ts";

browserTest("signing in, and the SQL grant", async (t) => {
  let daysAhead = 0n;
  const clock = { ...systemClock, now: () => systemClock.now() + daysAhead * NS_PER_DAY };
  await using deployment = await deploy({ options: { clock } });
  const admin = await addAccount(deployment.services, "second@example.com", "admin");
  await using portal = await openPortal(deployment.weir);
  const { page, press, sees, visit } = portal;
  const { grants } = deployment.services.access;
  const query = () => deployment.weir.callTool(admin.token, "data__query", { sql: "SELECT 1" });

  await t.test("a wrong password is explained, and the email is kept", async () => {
    await portal.signIn({ ...admin, password: "wrong" });
    await sees("The email or the password is wrong.");
    assert.equal(await page.getByLabel("Email").inputValue(), admin.email);
    await portal.fitsPhone();
  });

  await t.test("an administrator without a grant is led to create one", async () => {
    await portal.signIn(admin);
    await page.getByRole("link", { name: "See your grant" }).click();
    await refused(query(), "access_denied");
    await press("Create grant");
    await sees(/^Enabled$/);
    assert.equal((await query()).rows.length, 1);
    await portal.fitsPhone();
  });

  await t.test("SQL can be disabled", async () => {
    await press("Disable SQL");
    await sees(/^Disabled$/);
    await refused(query(), "access_denied");
  });

  await t.test("a change to a stale grant is refused, and can then be made again", async () => {
    await grants.renew(OPERATOR, admin.id);
    await press("Enable SQL");
    await page.getByRole("alert").waitFor();
    await refused(query(), "access_denied");
    await press("Enable SQL");
    await sees(/^Enabled$/);
  });

  await t.test("an expired session returns to sign-in, and keeps the console's text", async () => {
    await visit("SQL console");
    await portal.editor.waitFor();
    daysAhead = 100n;
    await portal.run("SELECT 'unsaved'");
    await sees("Your session has ended.");
    await portal.signIn(admin);
    assert.equal(await portal.editor.inputValue(), "SELECT 'unsaved'");
  });

  await t.test("signing out ends the session, and forgets that text", async () => {
    await press("Sign out");
    await portal.signIn(admin);
    assert.equal(await portal.editor.inputValue(), "");
  });

  await t.test("an expired or revoked grant says what an operator must run", async () => {
    await page.clock.setFixedTime(Date.now() + 400 * 86_400_000);
    await visit("SQL grant");
    await sees(/^Expired$/);
    await sees("weir grant renew");
    await grants.revoke(OPERATOR, admin.id);
    await page.reload();
    await sees(/^Revoked$/);
    await sees("--replace");
  });
});
