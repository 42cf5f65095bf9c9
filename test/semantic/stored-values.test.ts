import assert from "node:assert/strict";
import { test } from "node:test";
import { addCaller, fieldNames, filter, scopeOf } from "../support/callers.ts";
import { deploy } from "../support/deployment.ts";

const schema = `
  CREATE TABLE codes (code TEXT PRIMARY KEY, label TEXT);
  CREATE TABLE rows (
    id INTEGER PRIMARY KEY, written TEXT, fractional REAL, millis INTEGER, digits TEXT, flag TEXT,
    folded TEXT COLLATE NOCASE, number INTEGER, huge INTEGER
  );
  INSERT INTO codes VALUES ('a', 'small'), ('A', 'capital'), ('1', 'one'), ('01', 'padded');
  INSERT INTO rows VALUES
    (1, '2026-02-01',                    -0.5,   -1, '9',   't',   'a',  1,    9007199254740993),
    (2, '2026-01-31T23:59:59.9996Z',     1.25,   '', '10',  'NO',  NULL, NULL, 9007199254740992),
    (3, '2026-02-01 00:30+01:00',        NULL, NULL, 'n/a', '?',   NULL, NULL, NULL),
    (4, '2026-01-31 19:00:00.500-05',    NULL, NULL, '',    NULL,  NULL, NULL, NULL),
    (5, 'unknown',                       NULL, NULL, NULL,  NULL,  NULL, NULL, NULL);`;

const ROWS = {
  table: "rows",
  joins: {
    by_text: { table: "codes", column: "folded", references: "code" },
    by_number: { table: "codes", column: "number", references: "code" },
  },
  dimensions: {
    id: { column: "id", type: "integer" },
    written: { column: "written", type: "timestamp" },
    fractional: { column: "fractional", type: "timestamp", unit: "unix_seconds" },
    millis: { column: "millis", type: "timestamp", unit: "unix_milliseconds" },
    digits: { column: "digits", type: "integer" },
    flag: { column: "flag", type: "boolean" },
    huge: { column: "huge", type: "integer" },
    by_text: { column: "by_text.label", type: "text" },
    by_number: { column: "by_number.label", type: "text" },
  },
  measures: {
    count: { aggregate: "count" },
    total: { aggregate: "sum", column: "digits" },
    latest: { aggregate: "max", column: "written" },
  },
};

test("values as SQLite files really hold them", async (t) => {
  await using deployment = await deploy({ schema, config: { datasets: { rows: ROWS } } });
  const caller = await addCaller(deployment, scopeOf("rows", fieldNames(ROWS)));
  const ask = (request) => caller.rows({ dataset: "rows", ...request });
  const column = async (name, rest = {}) =>
    (await ask({ dimensions: [name], order_by: [{ field: "id" }], ...rest })).flat();
  const ids = async (...filters) => (await column("id", { filters })).map(Number);

  await t.test("date text is read in any spelling, and what is no date is NULL", async () => {
    assert.deepEqual(await column("written"), [
      "2026-02-01",
      "2026-01-31T23:59:59.9996Z",
      "2026-01-31T23:30:00Z",
      "2026-02-01T00:00:00.5Z",
      null,
    ]);
    assert.deepEqual(await ids(filter("written", "gte", "2026-02-01")), [1, 4]);
    assert.deepEqual(await ids(filter("written", "gte", "2020-01-01")), [1, 2, 3, 4]);
    assert.deepEqual(await ask({ measures: ["latest"] }), [["2026-02-01T00:00:00.5Z"]]);
    const afterwards = [filter("latest", "gt", "2026-02-01T00:00:01Z")];
    assert.deepEqual(await ask({ measures: ["latest"], filters: afterwards }), []);
  });

  await t.test("a date without a time is that day in every zone", async () => {
    const timezone = "America/Los_Angeles";
    assert.deepEqual((await column("written:day", { timezone })).slice(0, 2), [
      "2026-02-01",
      "2026-01-31",
    ]);
    const filters = [filter("written", "eq", "2026-02-01")];
    assert.deepEqual(await column("id", { filters, timezone }), [1n]);
  });

  await t.test("times before 1970 and fractions of a second round down", async () => {
    const firstTwo = (name) => column(name, { limit: 2 });
    assert.deepEqual(await firstTwo("fractional"), [
      "1969-12-31T23:59:59.5Z",
      "1970-01-01T00:00:01.25Z",
    ]);
    assert.deepEqual(await firstTwo("fractional:day"), ["1969-12-31", "1970-01-01"]);
    assert.deepEqual(await firstTwo("millis:hour"), ["1969-12-31T23:00:00Z", null]);
    assert.deepEqual(await ids(filter("fractional", "gt", "1970-01-01T00:00:01.1Z")), [2]);
  });

  await t.test("numbers and booleans in text columns are read as such", async () => {
    assert.deepEqual(await column("digits"), [9n, 10n, null, null, null]);
    assert.deepEqual(await ids(filter("digits", "gt", "9")), [2]);
    assert.deepEqual(await ask({ measures: ["total"] }), [[19n]]);
    assert.deepEqual(await column("flag"), [1n, 0n, null, null, null]);
  });

  await t.test("integers beyond 2^53 stay exact", async () => {
    assert.deepEqual(await ids(filter("huge", "eq", "9007199254740993")), [1]);
    assert.deepEqual(await ids(filter("huge", "lt", "99999999999999999999")), [1, 2]);
  });

  await t.test(
    "a join matches one row, whatever the collation and type of its reference",
    async () => {
      const dimensions = ["by_text", "by_number"];
      assert.deepEqual(await ask({ dimensions, measures: ["count"] }), [
        [null, null, 4n],
        ["small", "one", 1n],
      ]);
    },
  );
});
