/**
 * Takes Pagila and Chinook from `init` to answers, with no edit and under a read-only role, and
 * compares each answer with PostgreSQL's own. The folder holds `pagila-schema.sql`,
 * `pagila-data.sql` and `chinook.sql`; they are loaded into a throwaway cluster.
 *
 *   node --import tsx bench/postgres-corpus.ts FOLDER
 */
import assert from "node:assert/strict";
import { join } from "node:path";
import process from "node:process";
import { connect } from "../adapters/postgres/connection.ts";
import { deploy, refused } from "../test/support/deployment.ts";
import { changeUrl, startCluster } from "../test/support/postgres.ts";
import { QUESTIONS } from "./postgres-corpus/questions.ts";
import { loadPagila, psql } from "./support/sample-databases.ts";

const SIGNIFICANT_DIGITS = 12;

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Give the folder that holds the Pagila and Chinook scripts.");

await using cluster = await startCluster({ settings: { timezone: "Asia/Tokyo" } });
const urlOf = (database: string) => changeUrl(cluster.url, { pathname: database });
psql(cluster.url, "-c", "CREATE DATABASE pagila", "-c", "CREATE ROLE reader LOGIN");
loadPagila(urlOf("pagila"), folder);
psql(cluster.url, "-f", join(folder, "chinook.sql"));

let wrong = 0;
for (const [database, questions] of Object.entries(QUESTIONS)) {
  psql(
    urlOf(database),
    "-c",
    "GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader",
    "-c",
    "ANALYZE",
  );
  const source = changeUrl(cluster.url, { username: "reader", pathname: database });
  await using weir = await deploy({ source });
  const native = await connect(source);
  await native.query("SET TimeZone = 'UTC'");

  if (database === "pagila") {
    await refused(weir.query("SELECT password FROM staff"), "invalid_request");
    const { columns } = await weir.query("SELECT * FROM staff");
    assert.ok(columns.every(({ name }) => name !== "password"));
    console.log("ok    pagila: staff.password is excluded");
  }
  for (const [question, sqlite, postgres = sqlite] of questions) {
    const types = { getTypeParser: () => String };
    const expected = (await native.query({ text: postgres, rowMode: "array", types })).rows;
    assert.ok(expected.length > 0 && expected.length <= 100, question);
    const actual = await weir.rows(sqlite, { limit: 100 });
    const agrees =
      actual.length === expected.length &&
      actual.every((row, y) => row.every((cell, x) => isSame(cell, expected[y][x])));
    console.log(`${agrees ? "ok   " : "WRONG"} ${database}: ${question}`);
    if (!agrees) wrong++;
  }
  await native.end();
}
const total = Object.values(QUESTIONS).flat().length;
console.log(`${total - wrong} of ${total} answers agree with PostgreSQL's.`);
process.exitCode = wrong === 0 ? 0 : 1;

function isSame(cell: unknown, text: string | null): boolean {
  if (cell === null || text === null) return cell === text;
  if (typeof cell !== "number") return String(cell) === text;
  return Math.abs(cell - Number(text)) <= Math.abs(cell) * 10 ** -SIGNIFICANT_DIGITS;
}
