import { writeSqlite } from "../../test/support/deployment.ts";
import { series } from "../../test/support/series.ts";

export const FIRST_SECOND = 1_767_225_600;
export const DAY = 86_400;
export const DAYS = 360;
export const USERS = 2000;

export const MODELS = [
  "atlas",
  "atlas-mini",
  "borealis",
  "cedar",
  "cedar-xl",
  "dune",
  "ember",
  "fjord",
];
export const KINDS = ["chat", "edit", "review", "search", "test"];
export const REGIONS = ["apac", "emea", "latam", "us-east", "us-west", "oceania"];
export const PLANS = ["free", "team", "business", "enterprise"];
const STATUSES = [...Array(17).fill("ok"), "error", "timeout", "refused"];

/** A pseudo-random whole number below `bound` for row `i`, the same on SQLite and PostgreSQL. */
function draw(salt: number, bound: number): string {
  const first = `((i * ${48_271 + salt * 7919} + ${salt}) % 2147483647)`;
  const second = `((i * ${69_621 + salt * 104_729} + 11) % 1000003)`;
  return `(${first} * ${second} % 2147483647 % ${bound})`;
}

function pick(salt: number, values: readonly string[]): string {
  const arms = values.map((value, index) => `WHEN ${index} THEN '${value}'`);
  return `CASE ${draw(salt, values.length)} ${arms.join(" ")} END`;
}

/** SQL that builds a 14-column event table with an index on time, and two tables that it joins. */
export function eventSchema(dialect: "sqlite" | "postgres", events: number): string {
  const numbers = (count: number) =>
    dialect === "postgres"
      ? `generate_series(1::bigint, ${count}) AS i`
      : `(${series(count)} SELECT i FROM n)`;
  return `
    CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT, department TEXT);
    INSERT INTO teams SELECT i, 'team-' || (100 + i), 'dept-' || (i % 6) FROM ${numbers(40)};
    CREATE TABLE users (id INTEGER PRIMARY KEY, team_id INTEGER, plan TEXT, handle TEXT);
    INSERT INTO users SELECT i, 1 + ${draw(1, 40)}, ${pick(2, PLANS)}, 'user-' || (10000 + i)
      FROM ${numbers(USERS)};
    CREATE TABLE events (
      id INTEGER PRIMARY KEY, ts BIGINT, user_id INTEGER, project_id INTEGER, model TEXT,
      kind TEXT, status TEXT, region TEXT, input_tokens INTEGER, output_tokens INTEGER,
      cost DOUBLE PRECISION, duration_ms INTEGER, cached INTEGER, request TEXT
    );
    INSERT INTO events SELECT
      i, ${FIRST_SECOND} + i * ${DAYS * DAY} / ${events}, 1 + ${draw(3, USERS)}, 1 + ${draw(4, 300)},
      ${pick(5, MODELS)}, ${pick(6, KINDS)}, ${pick(7, STATUSES)}, ${pick(8, REGIONS)},
      ${draw(9, 20_000)}, ${draw(10, 4000)}, ${draw(11, 50_000)} / 10000.0, ${draw(12, 30_000)},
      ${draw(13, 2)}, 'req-' || ${draw(14, 2_000_000_000)} || '-' || ${draw(15, 2_000_000_000)}
    FROM ${numbers(events)};
    CREATE INDEX events_by_time ON events (ts);
    ANALYZE;`;
}

export function writeEventFile(path: string, events: number): void {
  writeSqlite(path, eventSchema("sqlite", events));
}
