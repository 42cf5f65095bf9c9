import { Buffer } from "node:buffer";
import { FILTER_OPERATORS, TOOL_NAMES } from "../../src/access/authority.ts";
import { ORDERS, REPORTS } from "../semantic/shop.ts";
import { rpc } from "../support/http.ts";
import { mutateList, mutateValue, ODD_NUMBERS, ODD_TEXTS, repeatedly, wordsOf } from "./mutate.ts";

const CELLS = {
  integer: ["0", "-42", "9223372036854775807", "-9223372036854775808"],
  real: ODD_NUMBERS,
  text: ODD_TEXTS,
  blob: ["", "AA==", "/w==", "wyg=", "YWJj"],
  null: [null],
};
const PARAMETER_USES = [
  "SELECT :v",
  "SELECT id FROM t0 WHERE k = :v",
  "SELECT id FROM sales WHERE memo LIKE :v OR created > unixepoch(:v)",
  "SELECT id FROM sales WHERE id IN (:v, 2) LIMIT :v",
  "SELECT CAST(:v AS TEXT), length(:v), json_quote(:v)",
  "SELECT count(*) FROM data_query_grant_counts WHERE tenant_id = :v OR observed_at < :v",
];
const GRAINS = ["hour", "day", "week", "month", "quarter", "year"];
const ZONES = ["UTC", "Europe/Berlin", "Asia/Kathmandu", "Pacific/Apia", "america/st_johns"];
const FILTER_VALUES = ["red", "1", "0.25", "2026-02-01", "2026-01-31T23:00:00Z", "now-9w"];

const CALLS = [
  ["data__catalog", {}],
  ["data__catalog", { schema: "admin_sql", tables: ["sales", "t0"], include_columns: false }],
  ["data__catalog", { schema: "admin_sql", section: "relationships", offset: 0, limit: 5 }],
  ["data__catalog", { schema: "admin_sql", section: "exclusions" }],
  ["data__query", { sql: "SELECT hue FROM sales", limit: 2, profile: "interactive" }],
  ["data__query", { report: "latest", filters: [{ field: "colour", op: "ne", values: ["red"] }] }],
  ["data__explain_query", { dataset: "orders", dimensions: ["region"], measures: ["count"] }],
  ["data__coaching_context", { limit: 3 }],
];
const MESSAGES = [
  rpc("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: { roots: { listChanged: true } },
    clientInfo: { name: "fuzz", version: "1" },
  }),
  rpc("tools/list", { cursor: "a", _meta: { progressToken: 1 } }),
  rpc("ping"),
  rpc("resources/list", {}, "a"),
  { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1, reason: "a" } },
  { jsonrpc: "2.0", id: 1, result: {} },
  ...CALLS.map(([name, input]) => rpc("tools/call", { name, arguments: input })),
];
const WORDS = [...new Set([...wordsOf([MESSAGES, ORDERS, REPORTS]), ...TOOL_NAMES, "task"])];
const JSON_BYTES = [...Buffer.from('{}[]",:\\u0e-.\n'), 0, 0x80, 0xc0, 0xed, 0xff];

const mutated = (random, low, high, value) =>
  repeatedly(random, low, high, value, (next) => mutateValue(random, next, WORDS));

/** The bytes of a JSON-RPC message, changed as a value or as bytes. */
export function rpcBody(random) {
  const message = random.pick(MESSAGES);
  if (random.chance(0.6)) return Buffer.from(JSON.stringify(mutated(random, 1, 3, message)));
  const bytes = [...Buffer.from(JSON.stringify(message))];
  return Buffer.from(
    repeatedly(random, 1, 2, bytes, (list) => mutateList(random, list, JSON_BYTES)),
  );
}

export function toolCall(random) {
  const [name, input] = random.pick(CALLS);
  return [random.chance(0.05) ? random.pick(TOOL_NAMES) : name, mutated(random, 1, 3, input)];
}

export function typedValueQuery(random) {
  const type = random.pick(Object.keys(CELLS));
  const parameters = { v: { type, value: random.pick(CELLS[type]) } };
  return { sql: random.pick(PARAMETER_USES), parameters: mutated(random, 0, 1, parameters) };
}

export function semanticRequest(random) {
  const { chance, pick, several } = random;
  const distinct = (most, names) => [...new Set(several(0, most, () => pick(names)))];
  const fields = Object.keys({ ...ORDERS.dimensions, ...ORDERS.measures });
  const dimensions = distinct(3, [...Object.keys(ORDERS.dimensions), `placed_at:${pick(GRAINS)}`]);
  const measures = distinct(2, Object.keys(ORDERS.measures));
  const filters = several(0, pick([1, 2]), () => {
    const op = pick(FILTER_OPERATORS);
    const values = several(1, op.endsWith("in") ? 3 : 1, () =>
      pick(pick([FILTER_VALUES, ODD_TEXTS])),
    );
    return { field: pick(fields), op, values: op.endsWith("null") ? [] : values };
  });
  const order_by = distinct(1, [...dimensions, ...measures, "count"]).map((field) => ({
    field,
    direction: pick(["asc", "desc"]),
  }));
  const request = chance(0.15)
    ? { report: pick(Object.keys(REPORTS)), filters }
    : { dataset: "orders", dimensions, measures, filters, order_by, timezone: pick(ZONES) };
  return mutated(random, 0, 1, { ...request, limit: random.between(1, 100) });
}
