import fc from "fast-check";
import { localTime } from "./reference-evaluator.ts";

/** Random data, requests and grants for one dataset that has every kind of field and join. */

const text = (column, rest = {}) => ({ column, type: "text", ...rest });
const time = (column, unit) => ({ column, type: "timestamp", ...(unit && { unit }) });

export const ORDERS = {
  table: "orders",
  joins: {
    region: { table: "regions", column: "buyer.region_id", references: "id" },
    buyer: { table: "people", column: "buyer_id", references: "id" },
    seller: { table: "people", column: "seller_id", references: "id" },
  },
  dimensions: {
    status: text("status"),
    note: text("note", { content: true }),
    buyer: text("buyer.name"),
    seller: text("seller.name"),
    region: text("region.name"),
    quantity: { column: "quantity", type: "integer" },
    weight: { column: "weight", type: "real" },
    price: { column: "micros", type: "real", divide_by: 1_000_000 },
    paid: { column: "paid", type: "boolean" },
    in_seconds: time("in_seconds", "unix_seconds"),
    in_millis: time("in_millis", "unix_milliseconds"),
    in_nanos: time("in_nanos", "unix_nanoseconds"),
    in_text: time("in_text"),
    in_utc: time("in_utc", "utc_text"),
    on_day: time("on_day", "calendar_date"),
  },
  measures: {
    count: { aggregate: "count" },
    weighed: { aggregate: "count", column: "weight" },
    buyers: { aggregate: "count_distinct", column: "buyer.name" },
    items: { aggregate: "sum", column: "quantity" },
    revenue: { aggregate: "sum", column: "micros", divide_by: 1_000_000 },
    mean_weight: { aggregate: "avg", column: "weight" },
    first_status: { aggregate: "min", column: "status" },
    latest: { aggregate: "max", column: "in_millis" },
  },
};

/** Applies `reduce` to the values that are not NULL, if there are any. */
const over = (name, reduce) => (rows) => {
  const values = rows.map((row) => row[name]).filter((value) => value !== null);
  return values.length > 0 ? reduce(values) : null;
};
const sum = (values) => values.reduce((total, value) => total + value);

export const MEASURES = {
  count: (rows) => BigInt(rows.length),
  weighed: (rows) => BigInt(over("weight", (values) => values.length)(rows) ?? 0),
  buyers: (rows) => BigInt(over("buyer", (values) => new Set(values).size)(rows) ?? 0),
  items: over("quantity", sum),
  revenue: over("micros", (values) => Number(`${sum(values)}e-6`)),
  mean_weight: over("weight", (values) => sum(values) / values.length),
  first_status: over("status", (values) => values.sort()[0]),
  latest: over("in_millis", (values) => values.reduce((a, b) => (a.ns > b.ns ? a : b))),
};

/** Zones, each with instants near which its clocks or its calendar do something awkward. */
const ZONES = {
  UTC: ["1970-01-01T00:00Z", "2024-12-31T23:59:59Z"],
  "Europe/Berlin": ["2026-03-29T01:00Z", "2026-10-25T01:00Z", "2026-03-31T22:00Z"],
  "America/New_York": ["2025-11-02T06:00Z", "1969-04-27T07:00Z", "2210-03-11T07:00Z"],
  "America/Sao_Paulo": ["2018-11-04T03:00Z", "2018-02-18T02:00Z"],
  "Australia/Lord_Howe": ["2026-04-04T15:00Z", "2026-10-03T15:30Z"],
  "Asia/Kathmandu": ["1985-12-31T18:30Z", "1969-12-31T18:30Z"],
  "Pacific/Chatham": ["2026-04-04T14:00Z"],
};
const WORDS = ["red", "Red", "blue", "", "50%", "50x", "a_b", "axb", "it's", "né", "a\\b"];

const nullable = (values) => fc.option(values, { freq: 6 });
const word = fc.constantFrom(...WORDS);
const whole = fc.bigInt(-3n, 6n);
const quarters = fc.integer({ min: -4, max: 8 }).map((count) => count / 4);
const micros = fc.constantFrom(-1n, 0n, 1n, 100_000n, 200_000n, 299_999n, 300_000n, 1_100_000n);
const floorTo = (ns, tick) => ns - (((ns % tick) + tick) % tick);

function instantsNear(timezone) {
  const edges = ZONES[timezone].map((edge) => BigInt(Date.parse(edge)) * 1_000_000n);
  const minutes = fc.constantFrom(0n, 0n, -30n, 30n, -60n, 60n, -90n, 1380n, -1440n, 10_080n);
  const nudges = fc.constantFrom(0n, 0n, -1n, 1n, -400_000n, 1_000_000n, 1_500_000_000n);
  return fc
    .tuple(fc.constantFrom(...edges), minutes, nudges)
    .map(([edge, minute, nudge]) => edge + minute * 60_000_000_000n + nudge);
}

/** `{ text, value }`: one of the ways to write an instant, or the date that it falls on. */
function spellings(instants) {
  const spell = (zone, separator, suffixOf) => (ns) => {
    const { reading, fraction, suffix } = localTime(ns, zone);
    return { text: reading.replace("T", separator) + fraction + suffixOf(suffix), value: { ns } };
  };
  const ways = fc.constantFrom(
    spell("UTC", "T", () => "Z"),
    spell("Asia/Kolkata", "T", (suffix) => suffix),
    spell("Etc/GMT+11", " ", (suffix) => suffix.slice(0, 3)),
    spell("Etc/GMT-14", "T", (suffix) => suffix.replace(":", "")),
    (ns) => ({ text: dateOf(ns), value: { date: dateOf(ns) } }),
  );
  return fc.tuple(ways, instants).map(([way, ns]) => way(ns));
}

const dateOf = (ns) => localTime(ns, "UTC").reading.slice(0, 10);

function tablesNear(instants) {
  const reference = nullable(fc.bigInt(1n, 5n));
  const four = (row) => fc.array(fc.record(row), { minLength: 4, maxLength: 4 });
  const order = fc.record({
    buyer_id: reference,
    seller_id: reference,
    status: nullable(word),
    note: nullable(word),
    quantity: nullable(whole),
    weight: nullable(quarters),
    micros: nullable(micros),
    paid: nullable(fc.bigInt(0n, 1n)),
    at: nullable(instants),
    written: nullable(spellings(instants)),
  });
  return fc.record({
    orders: fc.array(order, { minLength: 12, maxLength: 24 }),
    people: four({ name: nullable(word), region_id: reference }),
    regions: four({ name: nullable(word) }),
  });
}

/** An order as a row of the dataset. A reference to the id 5 dangles. */
export function datasetRow(order, { people, regions }) {
  const at = (tick) => (order.at === null ? null : { ns: floorTo(order.at, tick) });
  const find = (table, id) => table[Number(id ?? 0) - 1];
  const buyer = find(people, order.buyer_id);
  return {
    ...order,
    buyer: buyer?.name ?? null,
    seller: find(people, order.seller_id)?.name ?? null,
    region: find(regions, buyer?.region_id)?.name ?? null,
    price: order.micros === null ? null : Number(`${order.micros}e-6`),
    in_seconds: at(1_000_000_000n),
    in_millis: at(1_000_000n),
    in_nanos: at(1n),
    in_utc: at(1000n),
    in_text: order.written?.value ?? null,
    on_day: order.at === null ? null : { date: dateOf(order.at) },
  };
}

/** The tables, in SQL that SQLite and PostgreSQL both take. */
export const SHOP_SCHEMA = `
  CREATE TABLE regions (id INTEGER PRIMARY KEY, name TEXT);
  CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, region_id INTEGER);
  CREATE TABLE orders (
    id INTEGER PRIMARY KEY, buyer_id INTEGER, seller_id INTEGER, status TEXT, note TEXT,
    quantity INTEGER, weight DOUBLE PRECISION, micros BIGINT, paid INTEGER, in_seconds BIGINT,
    in_millis BIGINT, in_nanos BIGINT, in_text TEXT, in_utc TIMESTAMP, on_day DATE
  );`;

/** SQL that replaces the rows of the tables. */
export function shopData(tables) {
  const literal = (value) =>
    typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value ?? null);
  const replace = (table, rows, cells) => {
    const values = rows.map((row, index) => `(${[index + 1, ...cells(row)].map(literal)})`);
    const insert = values.length > 0 ? `INSERT INTO ${table} VALUES ${values};` : "";
    return `DELETE FROM ${table}; ${insert}`;
  };
  const orderCells = (order) => {
    const row = datasetRow(order, tables);
    const utc = row.in_utc && localTime(row.in_utc.ns, "UTC");
    return [
      ...["buyer_id", "seller_id", "status", "note"].map((name) => row[name]),
      ...["quantity", "weight", "micros", "paid"].map((name) => row[name]),
      row.in_seconds && row.in_seconds.ns / 1_000_000_000n,
      row.in_millis && row.in_millis.ns / 1_000_000n,
      row.in_nanos?.ns,
      order.written?.text,
      utc && utc.reading.replace("T", " ") + utc.fraction,
      row.on_day?.date,
    ];
  };
  return `BEGIN;
    ${replace("regions", tables.regions, ({ name }) => [name])}
    ${replace("people", tables.people, ({ name, region_id }) => [name, region_id])}
    ${replace("orders", tables.orders, orderCells)}
    COMMIT;`;
}

const MEASURE_TYPES = {
  revenue: "real",
  mean_weight: "real",
  first_status: "text",
  latest: "timestamp",
};
const GRAINS = ["hour", "day", "week", "month", "quarter", "year"];

function filtersOf(names, instants) {
  const plainly = (values) => values.map((value) => ({ text: String(value), value }));
  const values = {
    text: plainly(fc.oneof(word, fc.constantFrom("e", "%", "_", "5", "\\"))),
    integer: plainly(whole),
    real: plainly(fc.oneof(quarters, fc.constantFrom(0.1, 0.3, 0.299999, 0.2999995, -5e-7, 1.1))),
    boolean: fc.boolean().map((value) => ({ text: String(value), value: BigInt(value) })),
    timestamp: spellings(instants),
  };
  return fc.constantFrom(...names).chain((field) => {
    const type = ORDERS.dimensions[field]?.type ?? MEASURE_TYPES[field] ?? "integer";
    const operators = [
      ...["eq", "ne", "in", "not_in", "is_null", "not_null"],
      ...(type === "boolean" ? [] : ["lt", "lte", "gt", "gte", "lt", "lte", "gt", "gte"]),
      ...(type === "text" ? ["contains", "starts_with"] : []),
    ];
    return fc.constantFrom(...operators).chain((op) => {
      const [minLength, maxLength] = op.endsWith("null") ? [0, 0] : [1, op.endsWith("in") ? 4 : 1];
      const list = fc.array(values[type], { minLength, maxLength });
      return list.map((chosen) => ({ field, op, values: chosen }));
    });
  });
}

function requestsIn(timezone, instants) {
  const dimensionNames = Object.keys(ORDERS.dimensions);
  const measureNames = Object.keys(ORDERS.measures);
  const times = dimensionNames.filter((name) => ORDERS.dimensions[name].type === "timestamp");
  const grained = times.flatMap((name) => GRAINS.map((grain) => `${name}:${grain}`));
  const dimension = fc.oneof(fc.constantFrom(...dimensionNames), fc.constantFrom(...grained));
  const selection = fc.record({
    dimensions: fc.uniqueArray(dimension, { maxLength: 3 }),
    measures: fc.uniqueArray(fc.constantFrom(...measureNames), { maxLength: 3 }),
  });
  return selection
    .filter(({ dimensions, measures }) => dimensions.length + measures.length > 0)
    .chain(({ dimensions, measures }) => {
      const usable = measures.length > 0 ? measureNames : [];
      const sortable = [...dimensions, ...(measures.length > 0 ? measureNames : dimensionNames)];
      const ordering = fc.record({
        field: fc.constantFrom(...sortable),
        direction: fc.constantFrom("asc", "desc"),
      });
      return fc
        .record({
          filters: fc.array(filtersOf([...dimensionNames, ...usable], instants), { maxLength: 2 }),
          order_by: fc.array(ordering, { maxLength: 2 }),
          limit: fc.constantFrom(3, 100, 100),
        })
        .map((rest) => ({ dataset: "orders", dimensions, measures, timezone, ...rest }));
    });
}

/** Tables, other tables to take changes from, a grant, and requests to send under it. */
export const scenarios = fc.constantFrom(...Object.keys(ZONES)).chain((timezone) => {
  const instants = instantsNear(timezone);
  const fields = Object.keys({ ...ORDERS.dimensions, ...ORDERS.measures });
  const restricted = [...Object.keys(ORDERS.dimensions), "buyer", "seller", "region", "region"];
  return fc.record({
    tables: tablesNear(instants),
    others: tablesNear(instants),
    withheld: fc.subarray(fields, { maxLength: 2 }),
    content: fc.boolean(),
    policy: fc.array(filtersOf(restricted, instants), { maxLength: 2 }),
    requests: fc.array(requestsIn(timezone, instants), { minLength: 4, maxLength: 4 }),
  });
});
