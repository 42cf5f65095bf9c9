import assert from "node:assert/strict";
import { test } from "node:test";
import { ConfigShape } from "../../src/config/config.ts";
import { readYaml } from "../../src/config/yaml-document.ts";
import { withExclusions } from "../../src/config/yaml-insertion.ts";

const ADDITIONS = [
  { path: [], entries: [["010", "New: table."]] },
  { path: ["tables", "t"], entries: [["null", "New column."]] },
];
const COLUMNS = "columns: { a: { type: TEXT } }";

test("exclusions are added to any layout, and nothing else changes", () => {
  const layouts = [
    `tables:\n  t:\n    ${COLUMNS}`,
    `tables:\n    t:\n        ${COLUMNS}  # kept\n\n# next\nslots: 2\n`,
    `\uFEFFexclude:\n  old: Old.\ntables:\n  t:\n    exclude:\n      old: Old.\n    ${COLUMNS}\n`,
    `\uFEFFtables:\n  t:\n    ${COLUMNS}\n`,
    `tables:\n  t:\n    ${COLUMNS}\n    exclude:  # none\nexclude:\n`,
    `tables:\n  t:\n    exclude: {}\n    ${COLUMNS}\nexclude: ~\n`,
    `tables:\n  t: { ${COLUMNS} }\nexclude: { old: Old. }\n`,
    `tables:\n  t:\n    columns: {\n      a: { type: TEXT }\n      }\n  "u":\n    ${COLUMNS}\n`,
    `tables:\n  t:\n    ${COLUMNS}\n    description: |\n      Text.\n      # Still text.\nslots: 2\n`,
    `---\ntables:\n  t:\n    ${COLUMNS}\n...\n`,
    '{"tables": {"t": {"columns": {"a": {"type": "TEXT"}}}}}',
  ];
  for (const before of layouts.flatMap((text) => [text, text.replaceAll("\n", "\r\n")])) {
    const after = withExclusions(before, ADDITIONS);
    const expected = JSON.parse(JSON.stringify(readYaml(before, "before", ConfigShape).value));
    expected.exclude["010"] = "New: table.";
    expected.tables.t.exclude = { ...expected.tables.t.exclude, null: "New column." };
    assert.deepEqual(readYaml(after, after, ConfigShape).value, expected, after);
    assert.deepEqual(after.match(/#.*/g), before.match(/#.*/g));
    if (before.includes("\r")) assert.doesNotMatch(after, /[^\r]\n/);
  }
});

test("new lines go before the comment that introduces the next entry", () => {
  const before = `tables:\n  t:\n    ${COLUMNS}\n\n  # About u.\n  u:\n    ${COLUMNS}\n`;
  assert.equal(
    withExclusions(before, ADDITIONS.slice(1)),
    before.replace("\n\n", '\n    exclude:\n      "null": New column.\n\n'),
  );
});
