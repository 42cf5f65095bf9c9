import assert from "node:assert/strict";
import { test } from "node:test";
import { plan } from "./sample-planner.ts";

/** A filter as short text. `~` marks a term that needs its columns to compare alike. */
function written(filter, isNested = false) {
  const { kind, column } = filter;
  if (kind === "and" || kind === "or") {
    if (filter.terms.length === 0) return kind === "and" ? "all" : "none";
    const text = filter.terms.map((term) => written(term, true)).join(` ${kind} `);
    return isNested ? `(${text})` : text;
  }
  if (kind === "alike") return `~${written(filter.filter, true)}`;
  if (kind === "keys") return `${column} in ${filter.of.table}.${filter.of.column}`;
  if (kind === "in") return `${column} in [${filter.operands}]`;
  return [column, filter.op ?? kind, filter.operand ?? []].flat().join(" ").replace(/\s+/g, " ");
}

const filtersOf = (sql) =>
  plan(sql)
    .tables.map(({ table, filter }) => `${table}: ${written(filter)}`)
    .sort()
    .join("; ");

const where = (condition, filter) => [`SELECT * FROM t WHERE ${condition}`, `t: ${filter}`];

const CASES = {
  "comparisons with constants are pushed": [
    where("a = 1 AND 5 < (b) AND lower(c) = 'x'", "a = 1 and b > 5"),
    where("a IN (1, :p) OR b BETWEEN -1 AND 2", "a in [1,:p] or (b >= (-1) and b <= 2)"),
    where("NOT (a < 5 OR b IN (1, 2))", "a >= 5 and b <> 1 and b <> 2"),
    where("a NOT BETWEEN 1 AND 2 AND b LIKE :p || '%'", "(a < 1 or a > 2) and b like (:p || '%')"),
    where("a IS NULL AND b NOTNULL AND c IS :p", "a null and b not_null and (c = :p or c null)"),
    where("a AND b IS TRUE AND c = FALSE", "a <> 0 and b <> 0 and c = FALSE"),
    where("a = CAST(:p AS TEXT)", "a = +CAST(:p AS TEXT)"),
    where("a > CAST(:p AS INTEGER)", "a > +CAST(:p AS INTEGER) or a >= ''"),
    ["SELECT b AS x, c AS a FROM t WHERE x = 1 AND a = 2", "t: b = 1 and a = 2"],
    ["WITH r AS (SELECT :p AS low) SELECT * FROM t, r WHERE a >= low", "t: a >= :p"],
    ["WITH r AS (SELECT :p AS low) SELECT * FROM t WHERE a >= (SELECT low FROM r)", "t: a >= :p"],
  ],
  "anything else keeps every row": [
    "a = 1 OR lower(b) = 'x'",
    "a = 'x' COLLATE NOCASE",
    "a COLLATE NOCASE = 'x'",
    "+a = 1",
    "a = b",
    "a = random()",
    "a IN (1, b)",
    "a IS NOT 1",
    "a NOT LIKE 'x%'",
    "a LIKE 'x%' ESCAPE 'x'",
    "(a, b) = (1, 2)",
    "a > (SELECT max(a) FROM t)",
  ].map((condition) => where(condition, "all")),
  "the references to one table are combined": [
    ["SELECT a FROM t WHERE b = 1 UNION SELECT a FROM t WHERE b = 2", "t: b = 1 or b = 2"],
    ["SELECT (SELECT count(*) FROM t) FROM t WHERE b = 1", "t: all"],
    ["SELECT 1 FROM v WHERE e = 1 AND (a, e) IN v", "v: all"],
    ["WITH unused AS (SELECT * FROM t) SELECT 1", "t: none"],
  ],
  "an outer join restricts only the side that it may drop": [
    ["SELECT 1 FROM t LEFT JOIN u ON c = 1 AND d IS NULL", "t: all; u: d null"],
    ["SELECT 1 FROM t RIGHT JOIN u ON c = 1 AND d = 2", "t: c = 1; u: all"],
    ["SELECT 1 FROM t FULL JOIN u ON c = 1 AND d = 2", "t: all; u: all"],
    ["SELECT 1 FROM t FULL JOIN u ON c > d WHERE c = 1 AND d = 2", "t: c = 1; u: d = 2"],
    ["SELECT 1 FROM t LEFT JOIN u ON c > d WHERE c IS NULL AND d IS NULL", "t: c null; u: all"],
    ["SELECT 1 FROM t LEFT JOIN u ON c > d WHERE d = 1 OR d IS NULL", "t: all; u: all"],
    ["SELECT 1 FROM t FULL JOIN u USING (a) WHERE a = 1", "t: all; u: all"],
    [
      "SELECT 1 FROM v LEFT JOIN (t LEFT JOIN u ON c > d) ON c IS NULL AND d IS NULL",
      "t: c null; u: all; v: all",
    ],
  ],
  "filters pass through subqueries that keep rows apart": [
    ["SELECT * FROM (SELECT b AS x FROM t WHERE a = 1) WHERE x = 2", "t: a = 1 and b = 2"],
    [
      "WITH w(x, y, z) AS (SELECT * FROM t) SELECT 1 FROM w, w AS o WHERE w.x = 1 AND o.z = 2",
      "t: a = 1 or c = 2",
    ],
    ["SELECT * FROM (SELECT a, b, sum(c) FROM t GROUP BY 1) WHERE a = 1 AND b = 2", "t: a = 1"],
    [
      "SELECT * FROM (SELECT *, rank() OVER (PARTITION BY a) FROM t) WHERE a = 1 AND b = 2",
      "t: a = 1",
    ],
    ["SELECT * FROM (SELECT DISTINCT a, b FROM t) WHERE a = 1 AND b LIKE 'x'", "t: a = 1"],
    [
      "SELECT * FROM (SELECT c FROM t UNION ALL SELECT d FROM u) WHERE c = 1",
      "t: ~c = 1; u: ~d = 1",
    ],
  ],
  "filters stop at subqueries whose rows depend on one another": [
    "SELECT a FROM t LIMIT 5",
    "SELECT a, max(b) FROM t",
    "SELECT a, (SELECT sum(b)) FROM t",
    "SELECT a, rank() OVER (ORDER BY b) FROM t",
    "SELECT a FROM t UNION ALL SELECT 'x'",
    "WITH r AS (SELECT a FROM t UNION SELECT a + 1 FROM r) SELECT a FROM r",
  ].map((subquery) => [`SELECT * FROM (${subquery}) WHERE a = 1`, "t: all"]),
  "equalities carry constants and keys across joins and subqueries": [
    [
      "SELECT 1 FROM t JOIN u ON c = d WHERE c = 1",
      "t: ~c in u.d and c = 1; u: ~d in t.c and ~d = 1",
    ],
    ["SELECT 1 FROM t LEFT JOIN u USING (a) WHERE a = 1", "t: a = 1; u: ~a in t.a and ~a = 1"],
    [
      "SELECT 1 FROM t LEFT JOIN u ON d = c LEFT JOIN v ON e = d WHERE c = 1",
      "t: c = 1; u: ~d in t.c and ~d = 1; v: ~e in u.d and ~e = 1",
    ],
    [
      "SELECT 1 FROM t WHERE c IN (SELECT d FROM u WHERE b = 1)",
      "t: ~c in u.d; u: b = 1 and ~d in t.c",
    ],
    ["SELECT 1 FROM t WHERE c NOT IN (SELECT d FROM u)", "t: all; u: all"],
    ["SELECT 1 FROM t WHERE EXISTS (SELECT 1 FROM u WHERE d = c)", "t: ~c in u.d; u: ~d in t.c"],
    ["SELECT 1 FROM t WHERE NOT EXISTS (SELECT 1 FROM u WHERE d = c)", "t: all; u: ~d in t.c"],
    ["SELECT 1 FROM t WHERE EXISTS (SELECT count(*) FROM u WHERE d = c)", "t: all; u: ~d in t.c"],
  ],
  "constants read the statement's one clock": [
    where("a > unixepoch('NOW', '-7 days')", "a > unixepoch(:0now, '-7 days')"),
    where(
      "a < CURRENT_DATE AND b = strftime('%Y')",
      "a < date(:0now) and b = strftime('%Y', :0now)",
    ),
    where("a = (SELECT time('subsec'))", "a = time(:0now, 'subsec')"),
    where("a > timediff(:p, '2026-01-01')", "all"),
  ],
};

for (const [behaviour, cases] of Object.entries(CASES)) {
  test(behaviour, () => {
    for (const [sql, expected] of cases) assert.equal(filtersOf(sql), expected, sql);
  });
}

test("only a statement that reads the clock is rewritten", () => {
  assert.equal(plan("SELECT 'now', date(a), date('2026-01-01') FROM t").clocked, undefined);
  assert.match(plan("SELECT date(:p) AS d").clocked, /LIKE 'now' THEN date\(:0now\)/);
});

test("a plan says how each reference is searched", () => {
  const accessesOf = (sql, name) =>
    plan(sql)
      .tables.find(({ table }) => table === name)
      .accesses.map((access) =>
        Object.fromEntries(Object.entries(access).filter(([, list]) => list.length > 0)),
      );
  const term = (sql, ...columns) => ({ sql, columns });
  const cases = [
    [
      "SELECT DATE(x.A,'unixepoch') AS day, (b/60) FROM t AS x GROUP BY day, 2",
      { grouped: [term(`date ( "a" , 'unixepoch' )`, "a"), term('"b" / 60', "b")] },
    ],
    ...["date(a, 'localtime')", "date()", "a + :p", "floor(a)", "a COLLATE NOCASE", "1 + 1"].map(
      (key) => [`SELECT 1 FROM t GROUP BY b, ${key}`, {}],
    ),
    [
      "SELECT c, count(*) FROM t WHERE a IN (1, 2) AND b > 3 GROUP BY 1",
      { equal: ["a"], range: ["b"], grouped: [term('"c"', "c")] },
    ],
    [
      "SELECT DISTINCT b, a FROM t WHERE c = 1 OR c = 2",
      { equal: ["c"], grouped: [term('"b"', "b"), term('"a"', "a")] },
    ],
    ["SELECT b AS x FROM t ORDER BY x DESC, a, c + 1 LIMIT 5", { ordered: ["b", "a"] }],
    ["SELECT d FROM (SELECT c AS x FROM t) JOIN u ON x = d GROUP BY d", { joined: ["c"] }],
    ["SELECT (SELECT max(b) FROM t WHERE c = d) FROM u", { correlated: ["c"] }],
  ];
  for (const [sql, expected] of cases) assert.deepEqual(accessesOf(sql, "t"), [expected], sql);
});

test("a statement with blob literals has a twin without their bytes", () => {
  assert.equal(plan("SELECT 'ff'").probe, undefined);
  assert.equal(plan("SELECT 1 FROM t WHERE a=x'ff'").probe, "SELECT 1 FROM t WHERE a= x'' ");
});
