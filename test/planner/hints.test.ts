import assert from "node:assert/strict";
import { test } from "node:test";
import { hintOf, plan } from "./sample-planner.ts";

test("a hint gives the SQLite spelling of another dialect's syntax", () => {
  const cases = [
    ["SELECT a::int FROM t", /CAST\(x AS INTEGER\)/],
    ["SELECT :p::date", /CAST\(x AS INTEGER\)/],
    ["SELECT * FROM t WHERE a ILIKE 'x%'", /Write LIKE/],
    ["SELECT * FROM t WHERE a NOT ILIKE 'x%'", /Write LIKE/],
    ["SELECT a ILIKE 'x%' FROM t", /Write LIKE/],
    ["SELECT * FROM t WHERE a > now() - INTERVAL '7 days'", /'-7 days'/],
    ["SELECT a + INTERVAL '1 day' FROM t", /'-7 days'/],
    ["SELECT current_date - INTERVAL 7 DAY", /'-7 days'/],
    ["SELECT EXTRACT(YEAR FROM a) FROM t", /strftime\('%Y', x\)/],
    ["SELECT * FROM t WHERE a > DATE '2026-01-01'", /typed date literals/],
    ["SELECT TIMESTAMP '2026-01-01'", /typed date literals/],
    ["SELECT date_trunc('month', a) FROM t", /start of month/],
    ["SELECT NOW()", /datetime\('now'\)/],
    ["SELECT pow(2, 3)", /power\(x, y\)/],
    ["SELECT 2 ^ 3", /power\(x, y\)/],
    ["SELECT log(100)", /ln\(x\) or log10\(x\)/],
    ["SELECT median(a) FROM t", /row_number/],
    ["SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY a) FROM t", /row_number/],
    ["SELECT left(a, 2) FROM t", /substr/],
    ["SELECT substring(a FROM 1 FOR 2) FROM t", /substr/],
    ["SELECT position('x' IN a) FROM t", /instr/],
    ["SELECT * FROM t WHERE a ~ '^x'", /LIKE, GLOB/],
    ["SELECT TOP 5 * FROM t", /LIMIT n/],
    ["SELECT * FROM t ORDER BY a FETCH FIRST 5 ROWS ONLY", /LIMIT n/],
    ["SELECT DISTINCT ON (a) * FROM t", /row_number/],
    ["SELECT * FROM t WHERE a = ANY (SELECT a FROM u)", /Use IN/],
    ["SELECT * FROM t, LATERAL (SELECT 1)", /correlated subquery/],
    ["SELECT a AT TIME ZONE 'UTC' FROM t", /'\+2 hours'/],
    ["SELECT a FROM t LIMIT 1 UNION SELECT 2", /SELECT \* FROM \(…\)/],
    ["SELECT value FROM t, json_each(a)", /json_array_length/],
    ['SELECT "nope" FROM t', /single quotes/],
    ["SELECT a, FROM t", /Remove the comma/],
    ["SELECT (1", /unclosed parenthesis/],
    ["SELECT 'it's'", /doubled/],
    ["SELECT order FROM t", /double quotes/],
  ];
  for (const [sql, hint] of cases) assert.match(hintOf(sql), hint, sql);
});

test("a hint gives the position and the nearest published name", () => {
  assert.equal(
    hintOf("SELECT 1\n  FROM order_"),
    "Line 2, column 8: No such table. Did you mean orders?",
  );
  assert.equal(
    hintOf("SELECT o.totl FROM orders o"),
    "Line 1, column 8: No such column. Did you mean total, in orders?",
  );
  assert.match(hintOf("SELECT unitprice FROM [Order Details]"), /"Unit Price", in "Order Details"/);
  assert.match(
    hintOf("SELECT t.total FROM t, orders"),
    /total is in orders: check the table's alias/,
  );
  assert.match(hintOf("SELECT lenght(a) FROM t"), /Did you mean length\?/);
});

test("a hint never repeats the caller's text", () => {
  const statements = [
    "SELECT zq9marker FROM t",
    "SELECT zq9marker.* FROM t",
    "SELECT * FROM zq9marker",
    "SELECT zq9marker(1)",
    "SELECT * FROM zq9marker(1)",
    "SELECT 'zq9marker",
    "SELECT 1 a zq9marker",
    "SELECT :zq9marker",
    "SELECT 1 COLLATE zq9marker",
    "SELECT * FROM t LEFT zq9marker JOIN u",
    "SELECT zq9markr FROM (SELECT 1 AS zq9marker)",
    "WITH zq9marker AS (SELECT 1) SELECT * FROM zq9markr",
    "WITH zq9marker AS (SELECT 1), zq9marker AS (SELECT 2) SELECT 1",
  ];
  for (const sql of statements) assert.doesNotMatch(hintOf(sql), /zq9/, sql);
});

test("uses that are wrong only on a PostgreSQL column are left for the live source to settle", () => {
  const suspectsOf = (sql) =>
    plan(sql).suspects.map(({ column, kinds, when }) =>
      `${column} ${kinds} ${when?.operand ?? ""}`.trim(),
    );
  const cases = [
    ["SELECT created + 1 FROM orders", ["created date,timestamp"]],
    ["SELECT 1 - max(x) FROM (SELECT created AS x FROM orders)", ["created date,timestamp"]],
    ["SELECT julianday(created) - 1 FROM orders WHERE id = 1 OR id IS TRUE", []],
    ["SELECT 1 FROM t WHERE 'true' = a", ["a boolean"]],
    ["SELECT 1 FROM t WHERE a IN ('2026-01-01T00:00:00Z')", ["a timestamp", "a boolean"]],
    ["SELECT 1 FROM t WHERE a BETWEEN 1 AND :p", ["a timestamp :p", "a boolean :p"]],
  ];
  for (const [sql, expected] of cases) assert.deepEqual(suspectsOf(sql), expected, sql);
});
