/** A small shop whose answers can be worked out by eye. */

export const SCHEMA = `
  CREATE TABLE areas (code TEXT UNIQUE, label TEXT);
  CREATE TABLE buyers (id INTEGER PRIMARY KEY, mail TEXT, area_code TEXT, password_hash TEXT);
  CREATE TABLE sales (
    id INTEGER PRIMARY KEY, buyer_id INTEGER, hue TEXT, memo TEXT, micros INTEGER, created INTEGER
  );
  INSERT INTO areas VALUES ('n', 'north'), ('s', 'south');
  INSERT INTO buyers VALUES
    (1, 'dev-001@example.com', 'n', 'x'), (2, 'dev-002@example.com', 's', 'x'), (3, '', 'gone', 'x');
  INSERT INTO sales VALUES
    (1, 1,    'red',  '50% off', 100000, unixepoch('2026-01-31 22:59:59')),
    (2, 1,    'blue', '50 off',  200000, unixepoch('2026-01-31 23:00:00')),
    (3, 2,    NULL,   'a_b',    1000000, unixepoch('2026-02-01 00:00:00')),
    (4, 3,    'red',  'axb',    2000000, unixepoch('2026-02-15 12:00:00')),
    (5, 99,   'red',  NULL,     4000000, NULL),
    (6, NULL, 'blue', NULL,        NULL, unixepoch('2026-03-01 00:00:00'));`;

export const ORDERS = {
  table: "sales",
  description: "One row per order.",
  joins: {
    customer: { table: "buyers", column: "buyer_id", references: "id" },
    area: { table: "areas", column: "customer.area_code", references: "code" },
  },
  dimensions: {
    number: { column: "id", type: "integer" },
    colour: { column: "hue", type: "text" },
    note: { column: "memo", type: "text", content: true },
    price: { column: "micros", type: "real", divide_by: 1_000_000, unit: "USD" },
    placed_at: { column: "created", type: "timestamp", unit: "unix_seconds" },
    email: { column: "customer.mail", type: "text" },
    region: { column: "area.label", type: "text" },
  },
  measures: {
    count: { aggregate: "count" },
    revenue: { aggregate: "sum", column: "micros", divide_by: 1_000_000, unit: "USD" },
    last_note: { aggregate: "max", column: "memo" },
  },
};

const counted = { dataset: "orders", measures: ["count"] };

export const REPORTS = {
  revenue_by_region: {
    description: "What each region has paid.",
    query: { dataset: "orders", dimensions: ["region"], measures: ["revenue"] },
  },
  latest: {
    query: {
      dataset: "orders",
      dimensions: ["number"],
      order_by: [{ field: "placed_at", direction: "desc" }],
      timezone: "Europe/Berlin",
      limit: 2,
    },
  },
  mine: {
    query: { ...counted, filters: [{ field: "email", op: "eq", values: ["$principal.email"] }] },
  },
  notes: { query: { dataset: "orders", dimensions: ["note"] } },
};

export const SHOP = { schema: SCHEMA, config: { datasets: { orders: ORDERS }, reports: REPORTS } };
