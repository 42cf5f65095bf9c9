import assert from "node:assert/strict";
import { deploy, refused } from "../../support/deployment.ts";
import { connect } from "../../support/mcp.ts";
import { browserTest, openPortal } from "./browser.ts";

browserTest("the tokens page", async (t) => {
  await using deployment = await deploy();
  await using portal = await openPortal(deployment.weir);
  const { page, press, sees } = portal;
  await portal.signIn(deployment);
  await portal.visit("Tokens");
  let token;

  async function copy(name) {
    await page.getByRole("figure", { name }).getByRole("button").click();
    const shown = await page.getByRole("figure", { name }).locator("pre").textContent();
    assert.equal(await page.evaluate("navigator.clipboard.readText()"), shown);
    return shown;
  }

  await t.test("makes no token when no tool is ticked", async () => {
    await page.getByLabel("Label").fill("<b>laptop</b>");
    for (const box of await page.getByRole("checkbox").all()) await box.uncheck();
    await page.getByLabel("Label").press("Enter");
    await sees("Choose at least one tool.");
    assert.equal((await deployment.services.access.tokens.list()).length, 1);
  });

  await t.test("gives a configuration that connects, with the chosen tools only", async () => {
    await page.getByLabel("data__query").check();
    await press("Create token");
    token = await copy("token");
    const { weir } = JSON.parse(await copy("configuration")).mcpServers;
    assert.equal(weir.headers.Authorization, `Bearer ${token}`);
    await using client = await connect(weir.url, token);
    assert.deepEqual(await client.toolNames(), ["data__query"]);
    assert.deepEqual((await client.query("SELECT 7")).rows, [[{ type: "integer", value: "7" }]]);
  });

  await t.test("writes each client's own form of it", async () => {
    await page.getByLabel("VS Code").check();
    assert.equal(
      JSON.parse(await copy("configuration")).servers.weir.url,
      `${portal.url}/mcp/admin`,
    );
    await page.getByLabel("Claude Desktop").check();
    await page.getByLabel("Config file").fill('C:\\my "data"\\weir.yaml');
    const { args, env } = JSON.parse(await copy("configuration")).mcpServers.weir;
    assert.deepEqual(args.slice(1), ["stdio", "--config", 'C:\\my "data"\\weir.yaml']);
    assert.deepEqual(env, { WEIR_TOKEN: token });
    await portal.fitsPhone();
  });

  await t.test("shows a token once", async () => {
    await portal.visit("Catalog");
    await sees("What you may query");
    await portal.visit("Tokens");
    const [newest] = await portal.rowsOf("Tokens");
    assert.deepEqual(newest.slice(0, 2), ["<b>laptop</b>", "data__query"]);
    assert.ok(!(await page.content()).includes(token));
    assert.equal(await page.evaluate("localStorage.length + sessionStorage.length"), 0);
  });

  await t.test("revokes a token after asking", async () => {
    const call = () => deployment.weir.callTool(token, "data__query", { sql: "SELECT 1" });
    await page.getByRole("row", { name: "laptop" }).getByRole("button").click();
    await call();
    await press("Revoke for good");
    await sees("Revoked");
    await refused(call(), "access_denied");
  });
});
