import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runCli, runJson } from "../../support/cli.ts";
import { deploy, refused } from "../../support/deployment.ts";
import { signIn } from "../../support/http.ts";

const datasets = { t: { table: "t", measures: { count: { aggregate: "count" } } } };

test("an operator", async (t) => {
  await using deployment = await deploy({ config: { datasets } });
  const { weir, folder: cwd } = deployment;
  const weirJson = (...args) => runJson(args, { cwd });
  const writeScope = (field) =>
    writeFileSync(
      join(cwd, "scope.yaml"),
      `\ufeffcapabilities: [query]\r\ndatasets:\r\n  - dataset: t\r\n    fields: [${field}]\r\n`,
    );
  let created;
  const ask = () =>
    weir.callTool(created.token, "data__query", { dataset: "t", measures: ["count"] });

  await t.test("adds a service account and a token, which has no authority yet", async () => {
    assert.deepEqual(Object.keys(await weirJson("account", "add", "bot", "--role", "service")), [
      "id",
    ]);
    created = await weirJson("token", "create", "bot", "--tool", "data__query");
    assert.deepEqual(Object.keys(created), ["id", "token"]);
    await refused(ask(), "access_denied");
  });

  await t.test("is shown the line of a mistake in a grant file", async () => {
    writeScope("cuont");
    const { code, stderr } = await runCli(["grant", "set", "bot", "--file", "scope.yaml"], { cwd });
    assert.equal(code, 1);
    assert.match(stderr, /scope\.yaml\D+4\b.*count/);
  });

  await t.test("grants, revokes and issues again, with effect on a running server", async () => {
    writeScope("count");
    const grant = await weirJson("grant", "set", "bot", "--file", "scope.yaml");
    assert.deepEqual([grant.revision, grant.principal.application_id], ["1", "bot"]);
    assert.equal((await ask()).rows.length, 1);

    assert.match((await runCli(["grant", "revoke", "bot"], { cwd })).stdout, /^State +revoked/m);
    assert.match((await runCli(["grant", "renew", "bot"], { cwd })).stderr, /--replace/);
    await refused(ask(), "access_denied", /revoked/);
    await weirJson("grant", "set", "bot", "--file", "scope.yaml", "--replace");
    assert.equal((await weirJson("grant", "show", "bot")).revoked, false);
  });

  await t.test("revokes a token, and lists it without its secret", async () => {
    await weirJson("token", "revoke", created.id);
    await refused(ask(), "access_denied");
    const { stdout } = await runCli(["token", "list"], { cwd });
    assert.match(stdout, new RegExp(`^${created.id} +bot +revoked`, "m"));
    assert.ok(!stdout.includes(created.token));
  });

  await t.test("sets a password from the input, and disables the account", async () => {
    const { email } = deployment;
    const password = "a long pass phrase ";
    const args = ["account", "password", email, "--password-stdin"];
    assert.deepEqual(await runJson(args, { cwd, input: `${password}\r\n` }), { name: email });
    await signIn(weir, { email, password });
    await weirJson("account", "disable", email);
    await refused(deployment.query("SELECT 1"), "access_denied");
    const { accounts } = await weirJson("account", "list");
    assert.equal(accounts.find(({ name }) => name === email).disabled, true);
  });
});
