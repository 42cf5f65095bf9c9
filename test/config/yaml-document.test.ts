import assert from "node:assert/strict";
import { test } from "node:test";
import { reviewedEntries } from "../../src/catalog/reviewed-entries.ts";
import { ConfigShape } from "../../src/config/config.ts";
import { ScopeShape } from "../../src/config/scope.ts";
import { readYaml } from "../../src/config/yaml-document.ts";
import { ConfigError } from "../../src/errors.ts";

function entriesOf(text) {
  const { value, locate } = readYaml(text, "weir.yaml", ConfigShape);
  try {
    return reviewedEntries(value, ["audit_events"]);
  } catch (error) {
    throw error instanceof ConfigError ? locate(error) : error;
  }
}

const table = (...columns) =>
  `tables:\n  t:\n    columns:\n${columns.map((column) => `      ${column}\n`).join("")}`;
const named = (name, ...settings) =>
  `tables:\n  ${name}:\n${settings.map((s) => `    ${s}\n`).join("")}    columns: { a: { type: TEXT } }\n`;

const CLEAN = `slots: 2
tables:
  cafés:
    description: Où l'on boit.
    columns:
      id: { type: INTEGER, primary_key: true }
      größe: { type: REAL }
`;

test("a file reads the same however it was saved or typed", () => {
  const expected = readYaml(CLEAN, "weir.yaml", ConfigShape).value;
  assert.equal(expected.tables.cafés.description, "Où l'on boit.");
  const variants = {
    CRLF: CLEAN.replaceAll("\n", "\r\n"),
    CR: CLEAN.replaceAll("\n", "\r"),
    BOM: `\uFEFF${CLEAN}`,
    "document markers": `---\n${CLEAN}...\n`,
    "trailing blanks": CLEAN.replaceAll("\n", " \t\n"),
    "no last newline": CLEAN.trimEnd(),
    "lower-case types": CLEAN.replace("INTEGER", "integer").replace("true", "True"),
    "quoted number": CLEAN.replace("2", '"2"'),
    "empty sections": `${CLEAN}exclude:\ndatasets:\n  # none yet\npolicies: ~\nrate_limit:\n`,
    JSON: JSON.stringify(expected, null, "\t"),
  };
  for (const [name, text] of Object.entries(variants)) {
    assert.deepEqual(readYaml(text, "weir.yaml", ConfigShape).value, expected, name);
  }
});

test("names that YAML or JavaScript would reinterpret keep their spelling and order", () => {
  const names = "b 2024 010 1 1.0 1e3 true null NULL_ ~ no __proto__ constructor 0x1F".split(" ");
  const [{ columns }] = entriesOf(table(...names.map((name) => `${name}: { type: TEXT }`))).tables;
  assert.deepEqual(
    columns.map(({ name }) => name),
    names,
  );
  assert.equal(entriesOf(named("__proto__")).tables[0].name, "__proto__");
  assert.equal(readYaml("tenant: 007", "weir.yaml", ConfigShape).value.tenant, "007");
});

test("a grant's values keep every digit", () => {
  const text = `capabilities: [query]
datasets:
  - { dataset: d, fields: [], row_policy: [{ field: f, op: in, values: [9007199254740993, 1.50, no] }] }`;
  const [{ row_policy }] = readYaml(text, "grant.yaml", ScopeShape).value.datasets;
  assert.deepEqual(row_policy[0].values, ["9007199254740993", "1.50", "no"]);
});

test("anchors and merges share columns between tables", () => {
  const { tables } = entriesOf(`tables:
  a: { columns: &common { id: { type: INTEGER } } }
  b: { columns: { <<: *common, extra: { type: TEXT } } }`);
  assert.deepEqual(
    tables[1].columns.map(({ name }) => name),
    ["id", "extra"],
  );
});

test("every mistake names its file, its line and its cause", () => {
  const cases = [
    ["slots: 1\ntabels: {}", 2, /tabels: Unknown key\. Did you mean tables\?/],
    ["slots: 1\r\n\r\ntabels: {}", 3, /Unknown key/],
    ["__proto__: 1", 1, /Unknown key/],
    ["limits:\n  report:\n    source_row: 5", 3, /Did you mean source_rows\?/],
    ["policies:\n  - name: a\n    when: x\n    action: allow", 4, /one of approve, audit, deny/],
    ["\nslots: 0", 2, /a whole number from 1 to 64/],
    ["slots: 1,5", 1, /a whole number/],
    ["enabled: no", 1, /true or false/],
    ["enabled:", 1, /true or false/],
    ["tenant: null", 1, /null means no value/],
    ["limits: []", 1, /a mapping/],
    ["hosts: example.com", 1, /a list/],
    ["tenant: a\nslots:\u00a01", 2, /no-break space/],
    ["limits:\n\u00a0\u00a0sql_bytes: 9", 2, /no-break space/],
    ["```yaml\nslots: 1\n```", 1, /Markdown/],
    ["slots: 1\nslots: 2", 2, /duplicated/],
    ["tables:\n\tt: {}", 2, /Indent with spaces/],
    ['source: "C:\\data\\shop.db"', 1, /single quotes/],
    [table("a: { type: TEXT }", "a: { type: REAL }"), 5, /duplicated/],
    [table("null: { type: TEXT }", "null: { type: REAL }"), 5, /duplicated/],
    [table("a: { type: TEXT }", "A: { type: TEXT }"), 5, /ignores letter case/],
    [table("a: { type: VARCHAR }"), 4, /one of BLOB, INTEGER, REAL, TEXT/],
    [table("a:"), 4, /Add type/],
    [table("a: { type:TEXT }"), 4, /space after the colon/],
    [table("a: { type: TEXT, description: Net, after refunds }"), 4, /comma needs quotes/],
    [table("id: { type: TEXT }", "b: { type: TEXT, references: t.idd }"), 5, /mean t\.id\?/],
    [`${table("Pin: { type: TEXT }")}    exclude:\n      pin: Secret.`, 4, /both published/],
    [`${named("t")}exclude:\n  T: Secret.`, 2, /both published/],
    [`${named("t", "source_name: u")}exclude:\n  u: Secret.`, 2, /both published/],
    ["tables:\n  t:\n    columns: {}", 3, /1 to 1990 columns/],
    [named("Audit_Events"), 2, /Weir's own tables/],
    [named("sqlite_master"), 2, /SQLite reserves/],
    [named("t", "source_name: SQLITE_dbpage"), 3, /never be published/],
    [named("accounts", "source_schema: weir"), 3, /never be published/],
    [named("pg_stats", "source_schema: pg_catalog"), 3, /never be published/],
  ];
  for (const [text, line, cause] of cases) {
    assert.throws(
      () => entriesOf(text),
      ({ name, message }) => {
        assert.equal(name, "SetupError", text);
        assert.ok(message.startsWith(`weir.yaml, line ${line}: `), `${text}\n${message}`);
        assert.match(message, cause);
        return true;
      },
    );
  }
});

test("a syntax error does not quote a neighbouring password", () => {
  assert.throws(
    () => entriesOf("source: postgres://u:hunter2@db/shop\n  slots: 1"),
    ({ message }) => /line 2/.test(message) && !message.includes("hunter2"),
  );
});

test("a reference to something excluded is dropped, and names may hold dots", () => {
  const { relationships } = entriesOf(`tables:
  a.b:
    columns:
      c.d: { type: TEXT }
      to_self: { type: TEXT, references: a.b.c.d }
      to_column: { type: TEXT, references: a.b.pin }
      to_deleted: { type: TEXT, references: customers.id }
      to_table: { type: TEXT, references: keys.id }
    exclude: { pin: Secret. }
exclude: { keys: Secret. }`);
  assert.deepEqual(
    relationships.map((r) => [r.column, r.referenced_table, r.referenced_column]),
    [["to_self", "a.b", "c.d"]],
  );
});
