import assert from "node:assert/strict";
import { parse } from "yaml";
import { deploy } from "../support/deployment.ts";
import { send } from "../support/http.ts";
import { listen } from "../support/mcp.ts";
import { serverTest } from "../support/postgres.ts";
import { eventually } from "../support/waiting.ts";
import { example, shellIn } from "./manual.ts";

serverTest("the manual's curl requests", ["curl"], async (t) => {
  const config = parse(example("docs/governance.md", "yaml", "action: approve"));
  await using deployment = await deploy({ config });
  const { weir, email, password } = deployment;
  await using server = await listen(weir);
  const shell = shellIn(deployment.folder);
  const curl = async (script, variables) => {
    const local = script.replace(/http:\/\/[^/]+/, server.url);
    return JSON.parse((await shell(local, { ...variables, no_proxy: "*" })).stdout);
  };

  await t.test("clients.md: one request makes a call", async () => {
    const script = example("docs/clients.md", "sh", "curl");
    const { result } = await curl(script, { WEIR_TOKEN: deployment.token });
    assert.deepEqual(JSON.parse(result.content[0].text).rows, [[{ type: "integer", value: "1" }]]);
  });

  await t.test("governance.md: a held call is listed and approved", async () => {
    const login = await send(weir, "POST", "/api/v1/auth/login", { body: { email, password } });
    const LOGIN = login.body.token;
    const [list, decide] = example("docs/governance.md", "sh", "approvals").split(/\n(?=curl)/);
    const held = deployment.rows("SELECT 1", { profile: "report" });
    const pending = async () => (await curl(list, { LOGIN })).approvals[0];
    await eventually(pending);
    await curl(decide, { LOGIN, ID: (await pending()).id });
    assert.deepEqual(await held, [[1n]]);
  });
});
