import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { WEIR } from "../support/cli.ts";
import { deploy } from "../support/deployment.ts";
import { example, SHOP, shellIn } from "./manual.ts";

const REPORT = { report: "monthly_revenue" };

const lastLine = (output) => output.trim().split("\n").at(-1);
const text = (value) => ({ type: "text", value });

test("the manual's commands and requests", async (t) => {
  const config = parse(example("docs/semantic.md", "yaml", "reports:"));
  await using deployment = await deploy({ schema: SHOP, config });
  const { weir, folder, token } = deployment;
  const shell = shellIn(folder);
  const save = (name, contents) => writeFileSync(join(folder, name), contents);
  save("scope.yaml", example("docs/access.md", "yaml", "capabilities"));
  save("north.yaml", example("docs/semantic.md", "yaml", "capabilities"));

  await t.test("cli.md: a query prints what the page shows", async () => {
    const [command, ...shown] = example("docs/cli.md", "console").split("\n");
    const { stdout, stderr } = await shell(command.slice("$ ".length), { WEIR_TOKEN: token });
    assert.equal(stdout + stderr, shown.join("\n"));
  });

  await t.test("cli.md: a service account's token is exported", async () => {
    const script = `${example("docs/cli.md", "sh", "account add")}echo "$WEIR_TOKEN"`;
    const exported = lastLine((await shell(script)).stdout);
    const { rows } = await weir.callTool(exported, "data__query", REPORT);
    assert.equal(rows.length, 1);
  });

  await t.test("access.md: a viewer gets a working token", async () => {
    const { stdout } = await shell(example("docs/access.md", "sh", "account add"));
    const { rows } = await weir.callTool(lastLine(stdout), "data__query", REPORT);
    assert.equal(rows.length, 1);
  });

  await t.test("semantic.md: the dashboard sees one region", async () => {
    const { stdout } = await shell(example("docs/semantic.md", "sh", "account add"));
    const request = JSON.parse(example("docs/semantic.md", "json"));
    const { rows } = await weir.callTool(lastLine(stdout), "data__query", request);
    assert.deepEqual(
      rows.map(([status, , revenue]) => [status.value, revenue.value]),
      [
        ["shipped", 250],
        ["open", 150],
      ],
    );
  });

  await t.test("sql.md: the request and the JSON expansion are answered", async () => {
    const request = JSON.parse(example("docs/sql.md", "json"));
    assert.equal((await weir.callTool(token, "data__query", request)).rows.length, 2);
    const { rows } = await deployment.query(example("docs/sql.md", "sql", "json_array_length"));
    assert.deepEqual(
      rows.map(([, tag]) => tag),
      [text("a"), text("b")],
    );
  });

  await t.test("governance.md: the audit query is answered", async () => {
    assert.deepEqual(await deployment.rows(example("docs/governance.md", "sql")), []);
  });

  await t.test("library.md: the program runs", async () => {
    const url = (path) => JSON.stringify(new URL(`../../${path}`, import.meta.url).href);
    const program = example("docs/library.md", "js")
      .replace('"weir"', url("mod.ts"))
      .replace('"weir/node"', url("adapters/node/mod.ts"));
    save("example.mjs", program);
    const runtime = WEIR.slice(0, -1).map((word) => `'${word}'`);
    const { stdout } = await shell(`${runtime.join(" ")} example.mjs`, { WEIR_TOKEN: token });
    assert.equal(stdout, "9007199254740993n\n");
  });
});
