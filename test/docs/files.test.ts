import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { parse } from "yaml";
import { CLIENTS, configurationFor } from "../../adapters/clients/client-configuration.ts";
import { buildDemo } from "../../adapters/demo/build-demo.ts";
import { ConfigShape } from "../../src/config/config.ts";
import { ScopeShape } from "../../src/config/scope.ts";
import { readYaml } from "../../src/config/yaml-document.ts";
import { deploy, scratchFolder } from "../support/deployment.ts";
import { example, examples, PAGES } from "./manual.ts";

const isScope = (text) => text.startsWith("capabilities:");

test("every YAML example is a valid config or scope", () => {
  for (const page of PAGES) {
    for (const text of examples(page, "yaml")) {
      const shape = isScope(text) ? ScopeShape : ConfigShape;
      assert.doesNotThrow(() => readYaml(text, page, shape));
    }
  }
});

test("the schema that editors are given accepts the demo's config and the manual's", async () => {
  await using folder = scratchFolder();
  const demo = readFileSync((await buildDemo(folder.path)).configFile, "utf8");
  const schema = readFileSync(join(folder.path, /\$schema=(.*)/.exec(demo)[1]), "utf8");
  const validate = new AjvJsonSchemaValidator().getValidator(JSON.parse(schema));
  const configs = PAGES.flatMap((page) => examples(page, "yaml")).filter((text) => !isScope(text));
  for (const text of [demo, ...configs])
    assert.equal(validate(parse(text)).errorMessage, undefined);
  assert.equal(validate({ tabels: {} }).valid, false);
});

test("the manual's policies compile, and its redactions apply", async () => {
  const section = (key) => parse(example("docs/governance.md", "yaml", `${key}:`));
  await using deployment = await deploy({
    schema: `CREATE TABLE staff (salary, contact);
             INSERT INTO staff VALUES (1, 'dev-017@example.com')`,
    config: { ...section("policies"), ...section("redactions"), ...section("rate_limit") },
  });
  assert.deepEqual(await deployment.rows("SELECT * FROM staff"), [["[redacted]", "<email>"]]);
});

test("the manual's client configurations are those that Weir writes", () => {
  const connection = {
    url: "http://127.0.0.1:8080",
    role: "admin",
    token: "TOKEN",
    local: { program: "/path/to/weir/dist/adapters/cli/main.js", configFile: "/path/to/weir.yaml" },
  };
  assert.deepEqual(
    examples("docs/clients.md", "json").map((text) => JSON.parse(text)),
    CLIENTS.slice(0, 2).map((client) => JSON.parse(configurationFor(client, connection))),
  );
});
