import { DAY, FIRST_SECOND, KINDS, MODELS, PLANS, REGIONS } from "../support/event-data.ts";

// Each statement means the same on SQLite and PostgreSQL, and has one right order of at most 100 rows.

const day = (n: number) => FIRST_SECOND + n * DAY;
const one = (values: readonly string[], n: number) => `'${values[n % values.length]}'`;
const WITH_USERS = "events e JOIN users u ON u.id = e.user_id";
const WITH_TEAMS = `${WITH_USERS} JOIN teams t ON t.id = u.team_id`;

export function keyLookup(n: number, events: number): string {
  return `SELECT id, model, status, cost FROM events WHERE id = ${1 + ((n * 7919) % events)}`;
}

/** One refresh of a dashboard. Every statement gets new values each time. */
export function dashboard(n: number): string[] {
  const since = day(n * 3);
  const week = `ts >= ${day(20 + n * 11)} AND ts < ${day(27 + n * 11)}`;
  return [
    `SELECT model, count(*) AS n, sum(cost) AS cost FROM events WHERE ${week} GROUP BY model ORDER BY model`,
    `SELECT sum(cost) AS cost FROM events WHERE kind = ${one(KINDS, n)} AND duration_ms > ${1000 + n}`,
    `SELECT model, count(*) AS n, sum(cost) AS cost FROM events WHERE input_tokens > ${n} GROUP BY model ORDER BY model`,
    `SELECT u.plan, sum(e.cost) AS cost FROM ${WITH_USERS} WHERE e.output_tokens > ${n} GROUP BY u.plan ORDER BY u.plan`,
    `SELECT ts / ${DAY} AS d, count(*) AS n FROM events WHERE ts >= ${day(270 + n)} GROUP BY ts / ${DAY} ORDER BY d`,
    `SELECT status, count(*) AS n FROM events WHERE model = ${one(MODELS, n)} AND duration_ms > ${n} GROUP BY status ORDER BY status`,
    `SELECT user_id, sum(input_tokens) AS tokens FROM events WHERE duration_ms > ${n} GROUP BY user_id ORDER BY tokens DESC, user_id LIMIT 10`,
    `SELECT region, kind, avg(duration_ms) AS ms FROM events WHERE ts >= ${since} GROUP BY region, kind ORDER BY region, kind`,
    `SELECT count(DISTINCT user_id) AS users FROM events WHERE region = ${one(REGIONS, n)} AND status = 'error' AND input_tokens > ${n}`,
    `SELECT t.name, count(*) AS n FROM ${WITH_TEAMS} WHERE e.kind = ${one(KINDS, n)} AND e.cost > ${n / 100} GROUP BY t.name ORDER BY t.name`,
    `SELECT id, duration_ms FROM events WHERE project_id = ${1 + n * 7} ORDER BY duration_ms DESC, id LIMIT 20`,
    `SELECT count(*) AS n, sum(CASE WHEN status <> 'ok' THEN 1 ELSE 0 END) AS failed FROM events WHERE ts >= ${day(300 + n)}`,
  ];
}

/** An analyst following a rise in cost. No statement is asked twice. */
export const INVESTIGATION: readonly string[] = [
  "SELECT count(*) AS n, min(ts) AS first, max(ts) AS last FROM events",
  "SELECT model, count(*) AS n FROM events GROUP BY model ORDER BY model",
  "SELECT model, sum(cost) AS cost FROM events GROUP BY model ORDER BY model",
  `SELECT ts / ${30 * DAY} AS m, sum(cost) AS cost FROM events GROUP BY ts / ${30 * DAY} ORDER BY m`,
  "SELECT kind, count(*) AS n, avg(cost) AS cost FROM events GROUP BY kind ORDER BY kind",
  "SELECT status, count(*) AS n FROM events GROUP BY status ORDER BY status",
  "SELECT model, count(*) AS n FROM events WHERE status = 'error' GROUP BY model ORDER BY model",
  "SELECT model, avg(input_tokens) AS i, avg(output_tokens) AS o FROM events GROUP BY model ORDER BY model",
  "SELECT model, kind, sum(cost) AS cost FROM events GROUP BY model, kind ORDER BY model, kind",
  "SELECT region, sum(cost) AS cost FROM events GROUP BY region ORDER BY region",
  "SELECT region, avg(duration_ms) AS ms FROM events WHERE model = 'cedar-xl' GROUP BY region ORDER BY region",
  "SELECT user_id, sum(cost) AS cost FROM events GROUP BY user_id ORDER BY cost DESC, user_id LIMIT 10",
  `SELECT u.plan, sum(e.cost) AS cost FROM ${WITH_USERS} GROUP BY u.plan ORDER BY u.plan`,
  `SELECT t.department, count(*) AS n FROM ${WITH_TEAMS} GROUP BY t.department ORDER BY t.department`,
  `SELECT t.name, sum(e.cost) AS cost FROM ${WITH_TEAMS} WHERE t.department = 'dept-2' GROUP BY t.name ORDER BY t.name`,
  "SELECT kind, sum(cost) AS cost FROM events WHERE user_id = 1234 GROUP BY kind ORDER BY kind",
  `SELECT ts / ${DAY} AS d, sum(cost) AS cost FROM events WHERE ts >= ${day(330)} GROUP BY ts / ${DAY} ORDER BY d`,
  `SELECT model, sum(cost) AS cost FROM events WHERE ts >= ${day(180)} GROUP BY model ORDER BY model`,
  "SELECT cached, avg(cost) AS cost, avg(duration_ms) AS ms FROM events GROUP BY cached ORDER BY cached",
  "SELECT model, avg(cached) AS share FROM events GROUP BY model ORDER BY model",
  "SELECT count(DISTINCT user_id) AS users FROM events WHERE model = 'atlas'",
  "SELECT project_id, sum(cost) AS cost FROM events GROUP BY project_id ORDER BY cost DESC, project_id LIMIT 15",
  "SELECT model, count(*) AS n FROM events WHERE project_id = 42 GROUP BY model ORDER BY model",
  "SELECT id, cost FROM events ORDER BY cost DESC, id LIMIT 10",
  "SELECT duration_ms / 5000 AS bucket, count(*) AS n FROM events GROUP BY duration_ms / 5000 ORDER BY bucket",
  "SELECT region, count(*) AS n FROM events WHERE status = 'timeout' AND duration_ms > 25000 GROUP BY region ORDER BY region",
  "SELECT kind, sum(CASE WHEN status = 'ok' THEN 0 ELSE 1 END) AS failed FROM events GROUP BY kind ORDER BY kind",
  "SELECT sum(cost) AS wasted FROM events WHERE status IN ('error', 'timeout')",
  `SELECT e.model, sum(e.cost) AS cost FROM ${WITH_USERS} WHERE u.plan = ${one(PLANS, 0)} GROUP BY e.model ORDER BY e.model`,
  "SELECT count(*) AS heavy FROM (SELECT user_id FROM events GROUP BY user_id HAVING sum(input_tokens) > 5000000) AS h",
  "SELECT region, model, count(*) AS n FROM events GROUP BY region, model ORDER BY region, model",
  "SELECT max(input_tokens) AS most, avg(input_tokens) AS mean FROM events WHERE kind = 'review' AND cached = 0",
  `WITH m AS (SELECT ts / ${30 * DAY} AS m, sum(cost) AS cost FROM events WHERE model = 'dune' GROUP BY ts / ${30 * DAY})
   SELECT m, cost - lag(cost) OVER (ORDER BY m) AS change FROM m ORDER BY m`,
  `SELECT u.handle, count(*) AS n FROM ${WITH_USERS} WHERE e.status = 'refused' GROUP BY u.handle ORDER BY n DESC, u.handle LIMIT 10`,
  "SELECT project_id, count(DISTINCT user_id) AS users FROM events WHERE kind = 'test' GROUP BY project_id ORDER BY users DESC, project_id LIMIT 10",
  `SELECT status, avg(duration_ms) AS ms FROM events WHERE ts >= ${day(90)} AND ts < ${day(180)} GROUP BY status ORDER BY status`,
  "SELECT model, sum(cost) / sum(output_tokens) AS rate FROM events WHERE output_tokens > 0 GROUP BY model ORDER BY model",
  "SELECT count(*) AS n FROM events WHERE cost > (SELECT 1.9 * avg(cost) FROM events)",
  `SELECT t.name, avg(e.duration_ms) AS ms FROM ${WITH_TEAMS} WHERE e.region = 'emea' GROUP BY t.name ORDER BY t.name`,
  "SELECT user_id, max(ts) AS last FROM events WHERE model = 'fjord' GROUP BY user_id ORDER BY last, user_id LIMIT 10",
];
