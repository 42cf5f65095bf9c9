import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { reviewedEntries } from "../../src/catalog/reviewed-entries.ts";
import { ConfigShape } from "../../src/config/config.ts";
import { readYaml } from "../../src/config/yaml-document.ts";

const ROOT = new URL("../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, ROOT), "utf8");

/** The sections whose keys have a page of their own. */
const PAGES = {
  datasets: "semantic",
  reports: "semantic",
  policies: "governance",
  redactions: "governance",
  rate_limit: "governance",
  approvals: "governance",
  audit: "governance",
};

function keysUnder(schema) {
  if (typeof schema !== "object") return [];
  const { properties = {}, additionalProperties, items, anyOf = [] } = schema;
  const children = [...Object.values(properties), additionalProperties, items, ...anyOf];
  return [...Object.keys(properties), ...children.flatMap(keysUnder)];
}

test("every key of weir.yaml is documented", () => {
  const undocumented = [];
  const check = (page, key) => {
    const asCodeOrKey = new RegExp(`[\`.]${key}[\`.:]|\\b${key}: `);
    if (!asCodeOrKey.test(read(`docs/${page}.md`))) undocumented.push(`${key} in ${page}.md`);
  };
  for (const [section, schema] of Object.entries(ConfigShape.toJsonSchema().properties)) {
    check("configuration", section);
    for (const key of keysUnder(schema)) check(PAGES[section] ?? "configuration", key);
  }
  assert.deepEqual(undocumented, []);
});

test("every environment variable that a deployment reads is documented", () => {
  const folder = "adapters/deployment/";
  const code = readdirSync(new URL(folder, ROOT)).map((file) => read(folder + file));
  const variables = new Set(code.join("").match(/\bWEIR_[A-Z_]+/g));
  assert.ok(variables.has("WEIR_SOURCE"));
  const page = read("docs/configuration.md");
  assert.deepEqual(
    [...variables].filter((name) => !page.includes(`\`${name}\``)),
    [],
  );
});

test("the examples in the configuration and catalog pages are valid", () => {
  for (const page of ["docs/configuration.md", "docs/catalog.md"]) {
    const examples = [...read(page).matchAll(/```yaml\n(.*?)```/gs)];
    assert.ok(examples.length > 0);
    for (const [, text] of examples) reviewedEntries(readYaml(text, page, ConfigShape).value, []);
  }
});
