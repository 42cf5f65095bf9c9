import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "yaml";
import { CLIENTS, configurationFor } from "../../adapters/clients/client-configuration.ts";
import { ConfigShape } from "../../src/config/config.ts";
import { ScopeShape } from "../../src/config/scope.ts";
import { readYaml } from "../../src/config/yaml-document.ts";
import { deploy } from "../support/deployment.ts";
import { example, examples, PAGES } from "./manual.ts";

test("every YAML example is a valid config or scope", () => {
  for (const page of PAGES) {
    for (const text of examples(page, "yaml")) {
      const shape = text.startsWith("capabilities:") ? ScopeShape : ConfigShape;
      assert.doesNotThrow(() => readYaml(text, page, shape));
    }
  }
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
