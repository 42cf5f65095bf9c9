import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { resolveLimits } from "../../src/config/limits.ts";
import { compileRedactions } from "../../src/governance/redaction.ts";
import { fromTypedValue, toTypedValue } from "../../src/values/typed-value.ts";
import { addAccount } from "../support/accounts.ts";
import { deploy, refused } from "../support/deployment.ts";
import { STAFF } from "../support/governance.ts";
import { seeded } from "../support/seeds.ts";

const LIMITS = { ...resolveLimits(undefined), result_cell_bytes: 1000 };
const resultOf = (value, name = "c") => ({
  columns: [{ name, type: "dynamic" }],
  rows: [[toTypedValue(value)]],
});
const redacted = async (rules, value, name) =>
  fromTypedValue((await compileRedactions(rules, LIMITS)(resultOf(value, name))).rows[0][0]);

test("a named column is replaced whole, whatever its cells hold", async () => {
  for (const value of [5n, 1.5, "a", new Uint8Array([1]), null]) {
    assert.equal(await redacted([{ columns: ["Pay"] }], value, "pAY"), "[redacted]");
  }
  assert.equal(await redacted([{ columns: ["born"], replacement: "" }], "1990", "born:year"), "");
  assert.equal(await redacted([{ columns: ["pay"] }], 5n, "payday"), 5n);
});

test("a pattern replaces what it matches", async () => {
  const cases = [
    [[{ pattern: "\\d{4}" }], "a 1234 b 5678", "a [redacted] b [redacted]"],
    [[{ pattern: "\\d{4}" }], 41111n, "[redacted]1"],
    [[{ pattern: "\\d{4}" }], 411n, 411n],
    [[{ pattern: "x*" }], "axxb", "a[redacted]b"],
    [[{ pattern: "(b)", replacement: "$1\\0$&" }], "abc", "a$1\\0$&c"],
    [[{ pattern: "^.", replacement: "_" }], "😀😀", "_😀"],
    [[{ pattern: "bcd" }, { pattern: "abc" }, { pattern: "red" }], "abcde", "[redacted]e"],
    [[{ pattern: "a", columns: ["other"] }], "a", "a"],
    [[{ pattern: "a" }], "ab".repeat(400), "[redacted]"],
    [[{ pattern: "(a+)+$" }], `${"a".repeat(900)}!`, `${"a".repeat(900)}!`],
  ];
  for (const [rules, value, expected] of cases)
    assert.equal(await redacted(rules, value), expected);
});

test("a pattern hides the same text as JavaScript's own, and leaves the original alone", async () => {
  const redact = compileRedactions([{ pattern: "a+b|😀c", replacement: "#" }], LIMITS);
  const texts = fc.string({
    unit: fc.constantFrom("a", "b", "c", "😀", "\n", "\0"),
    maxLength: 30,
  });
  const property = fc.asyncProperty(texts, async (text) => {
    const result = resultOf(text);
    const expected = text.replace(/(?:a+b|😀c)+/gu, "#");
    assert.deepEqual(await redact(result), resultOf(expected));
    assert.equal((await redact(result)) === result, expected === text);
    assert.deepEqual(result, resultOf(text));
  });
  await fc.assert(property, seeded(5, 500));
});

test("a slow redaction lets other work run, and withholds the result at its deadline", async () => {
  // Each search reads to the end of the digits before it settles for the first of them.
  const limits = { ...LIMITS, interactive: { runtime_seconds: 0.2 } };
  const redact = compileRedactions([{ pattern: "\\w+@\\w+|\\d" }], limits);
  let hasTurned = false;
  setTimeout(() => {
    hasTurned = true;
  });
  await refused(redact(resultOf("1".repeat(60_000))), "deadline_exceeded: response_controls");
  assert.ok(hasTurned);
});

test("a mistaken redaction is refused at start", () => {
  assert.throws(() => compileRedactions([{ replacement: "x" }], LIMITS), {
    path: ["redactions", 0],
  });
  assert.throws(() => compileRedactions([{ pattern: "(a)\\1" }], LIMITS), {
    path: ["redactions", 0, "pattern"],
    message: /not RE2/,
  });
});

test("redaction applies to every form of query", async (t) => {
  const query = {
    dataset: "staff",
    dimensions: ["salary", "note"],
    order_by: [{ field: "note", direction: "desc" }],
  };
  await using site = await deploy({
    schema: STAFF,
    publishAll: true,
    config: {
      redactions: [{ columns: ["salary"] }, { pattern: "\\S+@\\S+", replacement: "<email>" }],
      policies: [
        {
          name: "sees-originals",
          stage: "response",
          when: 'response.rows.exists(r, r[0].value == "999")',
          action: "deny",
        },
      ],
      datasets: {
        staff: {
          table: "staff",
          dimensions: {
            salary: { column: "salary", type: "integer" },
            note: { column: "note", type: "text" },
          },
        },
      },
      reports: { pay: { description: "Pay.", query } },
    },
  });
  const { token } = await addAccount(site.services, "reporter", "service", {
    capabilities: ["discover", "query"],
    datasets: [{ dataset: "staff", fields: ["salary", "note"], row_policy: [] }],
  });
  const expected = [
    ["[redacted]", "write to <email>"],
    ["[redacted]", "none"],
  ];

  await t.test("SQL", async () => {
    assert.deepEqual(await site.rows("SELECT salary, note FROM staff ORDER BY id"), expected);
  });

  await t.test("semantic and prepared, whose columns then claim no wrong type", async () => {
    for (const input of [query, { report: "pay" }]) {
      const { columns, rows } = await site.weir.callTool(token, "data__query", input);
      assert.deepEqual(
        rows.map((row) => row.map(fromTypedValue)),
        expected,
      );
      assert.deepEqual(
        columns.map(({ type }) => type),
        ["dynamic", "text"],
      );
    }
  });

  await t.test("policies see the result before it is redacted", async () => {
    await refused(site.query("SELECT 999 AS salary"), "response_blocked");
  });

  await t.test("an alias escapes it: only exclusion keeps a column from SQL", async () => {
    assert.deepEqual(await site.rows("SELECT salary AS s FROM staff WHERE id = 1"), [[100n]]);
  });

  await t.test("the audit tells a redacted response from a whole one", async () => {
    const { query_id } = await site.query("SELECT salary FROM staff");
    const sql = `SELECT response_state FROM audit_events WHERE data_query_id = '${query_id}'`;
    assert.deepEqual(await site.rows(sql), [["redacted"]]);
  });
});
