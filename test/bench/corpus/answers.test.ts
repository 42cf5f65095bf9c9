import assert from "node:assert/strict";
import { test } from "node:test";
import Database from "libsql";
import { agreesUpToTies, plainAnswer, rowKey } from "../../../bench/corpus/answers.ts";
import { toTypedValue } from "../../../mod.ts";

test("the corpus runner lets tied rows swap, and no others", () => {
  const database = new Database(":memory:");
  database.exec(`
    CREATE TABLE t (name, rank);
    INSERT INTO t VALUES ('a', 1), ('b', 2), ('c', 2), ('d', 3)`);
  const cases = [
    ["SELECT name FROM t", "dcba", true],
    ["SELECT name FROM t", "abcc", false],
    ["SELECT name FROM t ORDER BY rank", "acbd", true],
    ["SELECT name FROM t ORDER BY rank", "bacd", false],
    ["SELECT name FROM t ORDER BY rank LIMIT 2;", "ac", true],
    ["SELECT name FROM t ORDER BY rank LIMIT 2", "ad", false],
    ["SELECT name FROM t ORDER BY rank LIMIT 2 OFFSET 2", "bd", true],
    ["SELECT name FROM t ORDER BY rank LIMIT 2 OFFSET 2", "ad", false],
  ];
  for (const [sql, names, agrees] of cases) {
    const rows = [...names].map((name) => rowKey([toTypedValue(name)]));
    assert.equal(
      agreesUpToTies(database, sql, plainAnswer(database, sql), rows),
      agrees,
      `${sql}: ${names}`,
    );
  }
});
