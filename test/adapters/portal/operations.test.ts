import assert from "node:assert/strict";
import { NS_PER_HOUR, systemClock } from "../../../src/clock.ts";
import { deploy, refused } from "../../support/deployment.ts";
import { receipts } from "../../support/http.ts";
import { startCluster } from "../../support/postgres.ts";
import { ENDLESS } from "../../support/series.ts";
import { eventually } from "../../support/waiting.ts";
import { browserTest, openPortal } from "./browser.ts";

const sum = (rows, column) => rows.reduce((total, row) => total + Number(row[column]), 0);

async function checkOperations(t, stateAddress = undefined) {
  let offset = -3n * NS_PER_HOUR;
  const clock = { ...systemClock, now: () => systemClock.now() + offset };
  await using deployment = await deploy({ state: stateAddress, options: { clock } });
  const { query, state } = deployment;
  await query("SELECT 1");
  await refused(query("DELETE FROM t"), "invalid_request");
  await refused(query("SELECT nothing FROM t"), "invalid_request");
  await refused(query("SELECT zeroblob(60000)"), "limit_exceeded: compute/result_cell_bytes");
  offset = 0n;

  await using portal = await openPortal(deployment.weir);
  const { page, press, rowsOf, sees } = portal;
  await portal.signIn(deployment);

  await t.test("runs nothing until it is opened", async () => {
    await portal.editor.waitFor();
    assert.equal(await receipts(state, "admission"), 2);
    await portal.visit("Operations");
    const attempts = await rowsOf("Attempts");
    assert.deepEqual(attempts.at(-1).slice(1, 4), [deployment.email, "sql", "completed"]);
    assert.equal(await receipts(state, "admission"), 2 + 5);
  });

  await t.test("draws three charts", async () => {
    const isPainted = (canvas) =>
      canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
    for (const name of ["Calls by outcome", "Queries by duration", "Calls by failure reason"]) {
      await eventually(() => page.getByRole("img", { name }).evaluate(isPainted));
    }
    await portal.fitsPhone();
  });

  await t.test("gives their numbers as tables, with unrecorded hours missing", async () => {
    for (const summary of await page.getByText("Show as a table").all()) await summary.click();
    const hours = (await rowsOf("Calls by outcome")).map((row) => row.slice(1).join(" "));
    const first = hours.findIndex((hour) => hour !== "— — — —");
    assert.ok(first >= 19, `recording began at hour ${first}`);
    assert.deepEqual(hours.slice(first, first + 2), ["1 2 1 0", "0 0 0 0"]);
    assert.deepEqual(await rowsOf("Calls by failure reason"), [
      ["invalid_request", "2"],
      ["result_cell_bytes", "1"],
    ]);
    // The first query, and the two statements that the page ran before this one.
    assert.equal(sum(await rowsOf("Queries by duration"), 1), 3);
  });

  await t.test("never competes with itself for the slot", async () => {
    for (const period of ["7 days", "24 hours", "30 days"]) await page.getByLabel(period).check();
    await rowsOf("Attempts");
    await page.getByText("Show as a table").first().click();
    assert.equal((await rowsOf("Calls by outcome")).length, 30);
    assert.equal(await receipts(state, "failure", "capacity_unavailable"), 0);
  });

  await t.test("says so when an agent holds the slot, and can try again", async () => {
    const agent = new AbortController();
    const admitted = await receipts(state, "admission");
    const running = query(ENDLESS, { profile: "report" }, agent).catch(() => {});
    await eventually(async () => (await receipts(state, "admission")) > admitted);
    await press("Refresh");
    assert.match(await page.getByRole("alert").innerText(), /^unavailable/);
    agent.abort();
    await running;
    await press("Try again");
    await sees("capacity_unavailable");
  });
}

browserTest("the operations page", (t) => checkOperations(t));

browserTest(
  "the operations page on a PostgreSQL state store",
  async (t) => {
    await using cluster = await startCluster();
    await checkOperations(t, cluster.url);
  },
  ["initdb"],
);
