import { seeded } from "./seeds.ts";

export const SEED = seeded(7).seed;

/** Over `users`, `events` and the view `cheap`, for `n` from 0 to 99. PostgreSQL reads them as SQLite does. */
export const QUERIES = [
  (n) =>
    `SELECT length(kind), count(*), sum(cost) FROM events WHERE cost > ${n} GROUP BY kind ORDER BY 2, 3`,
  (n) => `SELECT count(*), max(note) FROM events WHERE kind = 'k${n % 3}' AND at >= ${n * 500}`,
  (n) =>
    `SELECT at / 5000, sum(cost) FROM events WHERE at < ${n * 600} GROUP BY at / 5000 ORDER BY 1`,
  (n) => `SELECT * FROM events WHERE id = ${n}`,
  (n) => `SELECT id FROM events WHERE user_id IN (${n % 40}, 3) ORDER BY cost, id LIMIT 5`,
  (n) => `SELECT plan, sum(cost) FROM events LEFT JOIN users u ON u.id = user_id
          WHERE cost <> ${n} GROUP BY plan ORDER BY 1 NULLS FIRST`,
  (n) =>
    `SELECT count(note) FROM events JOIN users u ON u.id = user_id WHERE plan = 'plan${n % 4}'`,
  (n) => `SELECT count(*) FROM cheap WHERE cost > ${n % 10}`,
  () => "SELECT count(*), sum(cost) FROM events",
];

/** How many times a retained snapshot has served a query. */
export async function retainedReads({ rows }) {
  const sql = "SELECT count(*) FROM data_query_source_usage WHERE measurement = 'reuse'";
  return (await rows(sql))[0][0];
}
