import { typed } from "../../test/support/deployment.ts";
import { queryCall, rpc } from "../../test/support/http.ts";
import { DAY, DAYS, FIRST_SECOND, MODELS, USERS } from "../support/event-data.ts";

export const EVENTS = 5000;

export const SOAK_CONFIG = {
  slots: 2,
  // A deadline would replace an engine, and how fast a query runs is not the question here.
  "limits.interactive.runtime_seconds": 120,
  // A cache that is still filling would pass for a leak, so the warm-up must be able to fill it.
  "limits.retained_bytes": 4 * 2 ** 20,
  datasets: {
    events: {
      table: "events",
      joins: { user: { table: "users", column: "user_id", references: "id" } },
      dimensions: {
        at: { column: "ts", type: "timestamp", unit: "unix_seconds" },
        model: { column: "model", type: "text" },
        user: { column: "user_id", type: "integer" },
        plan: { column: "user.plan", type: "text" },
      },
      measures: { count: { aggregate: "count" }, cost: { aggregate: "sum", column: "cost" } },
    },
  },
  reports: { plans: { query: { dataset: "events", dimensions: ["plan"], measures: ["cost"] } } },
  policies: [
    { name: "no-teams", when: 'request.tables == ["teams"]', action: "deny" },
    { name: "joins", when: "size(request.tables) > 1", action: "audit" },
  ],
  redactions: [{ columns: ["handle"] }],
  rate_limit: { requests: 1_000_000, per_seconds: 1 },
};

const tool = (name: string, input: object) => rpc("tools/call", { name, arguments: input });
const query = (input: object) => tool("data__query", input);

/** One message, and the label that it must get unless every slot is taken. */
export function randomCall(random) {
  const { between, pick } = random;
  const id = between(1, EVENTS);
  const from = FIRST_SECOND + between(0, DAYS * DAY);
  const semantic = {
    dataset: "events",
    dimensions: [pick(["model", "at:day", "at:month"])],
    measures: ["count", "cost"],
    filters: [{ field: "user", op: "eq", values: [`${between(1, USERS)}`] }],
    timezone: pick(["UTC", "Europe/Berlin", "Asia/Tokyo"]),
  };
  const lookup = {
    sql: "SELECT * FROM events WHERE id = :id",
    parameters: typed({ id: BigInt(id) }),
  };
  const week = `SELECT model, sum(cost) FROM events WHERE ts BETWEEN ${from} AND ${from + 7 * DAY} GROUP BY 1`;
  const join = `
    SELECT u.handle, e.kind FROM events e JOIN users u ON u.id = e.user_id
    WHERE e.id BETWEEN ${id} AND ${id + 200} AND e.model <> '${pick(MODELS)}'`;
  return random.weighted([
    [60, () => [query(lookup)]],
    [30, () => [queryCall(`SELECT model, cost FROM events WHERE id = ${id}`)]],
    [16, () => [queryCall(week)]],
    [12, () => [queryCall(join)]],
    [16, () => [query(semantic)]],
    [1, () => [query({ report: "plans" })]],
    [1, () => [queryCall("SELECT outcome, sum(attempts) FROM data_query_rollups GROUP BY 1")]],
    [6, () => [tool("data__explain_query", semantic)]],
    [8, () => [tool("data__catalog", pick([{}, { schema: "admin_sql", limit: 3 }]))]],
    [6, () => [rpc(pick(["tools/list", "ping"]))]],
    [6, () => [queryCall(`SELECT missing_${from} FROM events`), "invalid_request"]],
    [4, () => [queryCall(`DELETE FROM events WHERE ts = ${from}`), "invalid_request"]],
    [4, () => [queryCall(`SELECT json('{${from}')`), "invalid_request"]],
    [2, () => [queryCall("SELECT zeroblob(70000)"), "limit_exceeded: compute/result_cell_bytes"]],
    [4, () => [queryCall("SELECT name FROM teams"), "policy_denied"]],
  ]);
}
