import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { deploy } from "../../support/deployment.ts";
import { receipts } from "../../support/http.ts";
import { ENDLESS } from "../../support/series.ts";
import { eventually } from "../../support/waiting.ts";
import { browserTest, openPortal } from "./browser.ts";

const MARKUP = `<img src=x onerror="alert(1)"><b>bold</b>`;

const schema = `
  CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT);
  INSERT INTO notes VALUES (1, '${MARKUP}'), (2, NULL), (3, 'NULL'), (9007199254740993, '=1+1');`;

// Long enough that only a cancellation can end the endless query.
const config = { "limits.interactive.runtime_seconds": 60 };

browserTest("the SQL console", async (t) => {
  await using deployment = await deploy({ schema, config });
  await using portal = await openPortal(deployment.weir);
  const { page, editor, press, run, sees, rowsOf } = portal;
  await portal.signIn(deployment);

  await t.test("shows markup as text, integers exactly, and NULL apart from text", async () => {
    await run(`SELECT id, body AS "<i>body</i>" FROM notes ORDER BY id`);
    assert.deepEqual(await rowsOf("Rows"), [
      ["1", MARKUP],
      ["2", "NULL"],
      ["3", "NULL"],
      ["9007199254740993", "=1+1"],
    ]);
    await sees("<i>body</i>");
    assert.equal(await page.locator("main :is(img, b, i)").count(), 0);
    const [absent, text] = await page
      .locator("td > span", { hasText: "NULL" })
      .evaluateAll((cells) => cells.map((cell) => getComputedStyle(cell).fontStyle));
    assert.notEqual(absent, text);
    await sees(/^4 rows, \d+ B$/);
    await portal.fitsPhone();
  });

  await t.test("says that a result is truncated, also in the name of its CSV", async () => {
    await page.getByLabel("Row limit").fill("1");
    await run("SELECT id, body FROM notes ORDER BY id DESC");
    await sees("Truncated");
    const [download] = await Promise.all([page.waitForEvent("download"), press("Download CSV")]);
    assert.match(download.suggestedFilename(), /^weir-\w{8}-truncated\.csv$/);
    const csv = readFileSync(await download.path(), "utf8");
    assert.equal(csv, `\uFEFF"id","body"\r\n9007199254740993,"'=1+1"\r\n`);
  });

  await t.test("sends each parameter with its type, and the profile", async () => {
    await editor.fill("SELECT :n + 1, :r, :__proto__, :b, :nothing, ':quoted' -- :comment");
    for (const [name, type, value] of [
      ["n", "integer", " 9007199254740992 "],
      ["r", "real", "2"],
      ["__proto__", "text", "007"],
      ["b", "blob", "AP8="],
      ["nothing", "null"],
    ]) {
      await page.getByLabel(`Type of ${name}`, { exact: true }).selectOption(type);
      if (value) await page.getByLabel(`Value of ${name}`, { exact: true }).fill(value);
    }
    await page.getByRole("combobox", { name: "Profile" }).selectOption("Report");
    await press("Run");
    await sees(/^report$/);
    const row = ["9007199254740993", "2.0", "007", "x'00ff'", "NULL", ":quoted"];
    assert.deepEqual(await rowsOf("Rows"), [row]);
  });

  await t.test("gives a refusal's label and hint, in place of the last result", async () => {
    await run("SELECT bodi FROM notes");
    assert.match(await page.getByRole("alert").innerText(), /^invalid_request\n.*body/s);
    assert.equal(await page.getByRole("table").count(), 0);
    assert.equal(await editor.inputValue(), "SELECT bodi FROM notes");
  });

  await t.test("stops a cancelled query on the server", async () => {
    const admitted = await receipts(deployment.state, "admission");
    await run(ENDLESS);
    await eventually(async () => (await receipts(deployment.state, "admission")) > admitted);
    await press("Cancel");
    await sees("The query was cancelled.");
    await eventually(() => receipts(deployment.state, "failure", "cancelled"));
    await run("SELECT id FROM notes WHERE id = 0");
    await sees("The query returned no rows");
  });
});
