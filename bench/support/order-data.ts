import { series } from "../../test/support/series.ts";

/** A table so small that a query on it costs little but the call itself. */
export const ORDERS_SCHEMA = `
  CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, total REAL);
  ${series(1000)} INSERT INTO orders SELECT i, 'shipped', i * 1.5 FROM n`;

export const KEY_LOOKUP = "SELECT id, status, total FROM orders WHERE id = :id";
