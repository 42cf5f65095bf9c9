import { randomLiteral } from "./random-sql-schema.ts";

export { randomTables, schemaSql } from "./random-sql-schema.ts";

const OPERATORS = ["=", "=", "=", "<>", "<", "<=", ">", ">=", "IS", "IS NOT"];
const JOINS = ["JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"];
const COMPOUNDS = ["UNION ALL", "UNION ALL", "UNION ALL", "UNION", "EXCEPT", "INTERSECT"];
const PATTERNS = ["'a%'", "'A%'", "'a'", "'1%'", "'1'", "'_'", "'%b'", "'2%'", "'a_'"];
const PARAMETER_VALUES = [1n, 2n, 2.5, 1, "a", "A", "1", "now", null, Uint8Array.of(97)];

/**
 * A random `SELECT` over tables from {@link randomTables}, and the plain values of its parameters.
 * It mixes every shape that the planner pushes to the source with near misses that it must not.
 * A few statements are invalid, or have more than one right answer.
 */
export function randomQuery(random, tables) {
  const { between, chance, pick, several, weighted } = random;
  const parameters = {};
  const relations = tables.map(({ name, columns }) => ({
    name,
    columns: columns.map((c) => c.name),
  }));
  let names = 0;

  function parameter() {
    const name = `p${names++}`;
    parameters[name] = pick(PARAMETER_VALUES);
    return `:${name}`;
  }

  const literal = () => randomLiteral(random);
  const constant = () =>
    weighted([
      [20, literal],
      [3, parameter],
      [1, () => `(${literal()} ${pick(["+", "||", "-"])} ${literal()})`],
      [1, () => `${pick(["lower", "upper", "+", "likely"])}(${literal()})`],
      [2, () => `CAST(${literal()} AS ${pick(["INTEGER", "TEXT", "REAL", "NUMERIC", "BLOB"])})`],
      [1, () => `${literal()} COLLATE ${pick(["NOCASE", "BINARY", "RTRIM"])}`],
      [1, () => pick(["TRUE", "FALSE", "date('now', '-7 days')", "unixepoch()", "CURRENT_DATE"])],
      [1, () => `date(${parameter()}, '+1 day')`],
    ]);

  /** Mostly a plain column; otherwise something with another affinity, collation or nullness. */
  const operand = (columns) =>
    weighted([
      [24, () => pick(columns)],
      [1, () => `(${pick(columns)})`],
      [1, () => `+${pick(columns)}`],
      [1, () => `coalesce(${pick(columns)}, ${literal()})`],
      [1, () => `${pick(columns)} COLLATE NOCASE`],
    ]);

  /** Prefers the columns whose values are likeliest to match another table's. */
  function key(columns) {
    const keys = columns.filter((column) => /\b(id|k)$/.test(column));
    return operand(keys.length > 0 && chance(0.7) ? keys : columns);
  }

  function condition(columns, depth, size = 2) {
    const not = () => (chance(0.2) ? "NOT " : "");
    const part = () => condition(columns, depth, size - 1);
    const nested = depth > 0 ? 1 : 0;
    return weighted([
      [9, () => `${key(columns)} ${pick(OPERATORS)} ${constant()}`],
      [2, () => `${constant()} ${pick(OPERATORS)} ${operand(columns)}`],
      [2, () => `${key(columns)} = ${key(columns)}`],
      [1, () => `${key(columns)} ${pick(OPERATORS)} ${operand(columns)}`],
      [1, () => `${key(columns)} ${pick(OPERATORS)} (SELECT ${constant()})`],
      [3, () => `${operand(columns)} ${pick(["IS NULL", "IS NULL", "IS NOT NULL", "NOTNULL"])}`],
      [3, () => `${operand(columns)} ${not()}IN (${several(0, 4, constant)})`],
      [2, () => `${operand(columns)} ${not()}BETWEEN ${constant()} AND ${constant()}`],
      [2, () => `${operand(columns)} ${not()}LIKE ${pick(PATTERNS)}`],
      [1, () => `${operand(columns)}${pick(["", " IS TRUE", " IS FALSE", " IS NOT TRUE"])}`],
      [size * 2, () => `(${part()} AND ${part()})`],
      [size * 3, () => `(${part()} OR ${part()})`],
      [size, () => `NOT (${part()})`],
      [nested * 3, () => `${key(columns)} ${not()}IN (${query(depth - 1, 1, columns)})`],
      [nested * 3, () => `${not()}EXISTS (${select(depth - 1, 1, columns, true)})`],
      [nested, () => `${key(columns)} = (${query(depth - 1, 1, columns)} ORDER BY 1 LIMIT 1)`],
    ]);
  }

  function source(depth) {
    const alias = `s${names++}`;
    const width = between(2, 3);
    const { name, columns } =
      depth > 0 && chance(0.3)
        ? { name: `(${limited(query(depth - 1, width), width)})`, columns: outputNames(width) }
        : pick(relations);
    return { sql: `${name} AS ${alias}`, columns: columns.map((column) => `${alias}.${column}`) };
  }

  function from(depth, count) {
    let { sql, columns } = source(depth);
    for (let joined = 1; joined < count; joined++) {
      const grouped = count === 2 && chance(0.1);
      const right = grouped ? from(0, 2) : source(depth);
      const item = grouped ? `(${right.sql})` : right.sql;
      const both = [...columns, ...right.columns];
      const on = () => [
        `${key(columns)} = ${key(right.columns)}`,
        ...several(0, 1, () => condition(both, 0, 1)),
      ];
      const merges = count === 2 && !grouped;
      const using = merges && chance(0.2);
      sql += using
        ? pick([` ${pick(JOINS)} ${item} USING (k)`, ` NATURAL ${pick(JOINS)} ${item}`])
        : weighted([
            [8, () => ` ${pick(JOINS)} ${item} ON ${on().join(" AND ")}`],
            [1, () => ` ${pick(JOINS)} ${item} ON ${condition(both, 0)}`],
            [1, () => `, ${item}`],
          ]);
      columns = using ? [...both, "k", "k"] : both;
    }
    return { sql, columns };
  }

  /** The first two are named as every table's are, so that names collide and shadow. */
  const outputNames = (width) => ["k", "id", "v"].slice(0, width);

  function select(depth, width, outer = [], correlates = chance(0.2)) {
    const { sql, columns } = from(depth, pick(outer.length > 0 ? [1, 1, 2] : [1, 1, 2, 2, 3]));
    const terms = several(0, 2, () =>
      condition(chance(0.1) ? [...columns, ...outer] : columns, depth),
    );
    if (correlates && outer.length > 0) terms.push(`${key(columns)} = ${key(outer)}`);
    if (width === 3 && chance(0.1)) terms.push(`v ${pick(OPERATORS)} ${constant()}`);

    const outputs = outputNames(width).map(() => (chance(0.08) ? constant() : key(columns)));
    const aggregate = () =>
      pick(["count(*)", `count(${pick(columns)})`, `total(${pick(columns)} > 1)`]);
    const partition = () => (chance(0.7) ? `PARTITION BY ${pick([outputs[0], ...columns])}` : "");
    const shape = pick([
      "group",
      "group",
      "collapse",
      "window",
      "distinct",
      ...Array(8).fill("plain"),
    ]);
    const keys = outputs.slice(0, -1).map((_, index) => index + 1);
    if (shape === "group") outputs[width - 1] = aggregate();
    if (shape === "collapse") outputs.fill(aggregate());
    if (shape === "window") {
      const call = pick(["count(*)", "rank()"]);
      outputs[width - 1] = `${call} OVER (${partition()} ORDER BY ${pick(columns)})`;
    }
    const listed = outputs.map((output, index) => `${output} AS ${outputNames(width)[index]}`);
    return [
      `SELECT ${shape === "distinct" ? "DISTINCT " : ""}${listed.join(", ")} FROM ${sql}`,
      terms.length > 0 ? ` WHERE ${terms.join(" AND ")}` : "",
      shape === "group" && keys.length > 0 ? ` GROUP BY ${keys}` : "",
    ].join("");
  }

  function query(depth, width, outer = []) {
    const first = select(depth, width, outer);
    return chance(0.2) ? `${first} ${pick(COMPOUNDS)} ${select(0, width, outer)}` : first;
  }

  function limited(sql, width) {
    const order = outputNames(width).map((_, index) => index + 1);
    return chance(0.1) ? `${sql} ORDER BY ${order} LIMIT ${between(1, 5)}` : sql;
  }

  function cte() {
    const name = `c${names++}`;
    const base = pick(relations);
    const [columns, body] = weighted([
      [5, () => [outputNames(3), limited(query(1, 3), 3)]],
      [2, () => [base.columns, `SELECT * FROM ${base.name} WHERE ${condition(base.columns, 0)}`]],
      [2, () => [outputNames(2), `SELECT ${constant()}, ${constant()}`]],
      [1, () => [base.columns.toReversed(), `SELECT * FROM ${base.name}`]],
      [
        1,
        () => [
          ["k", "id"],
          `SELECT k, id FROM ${base.name} WHERE ${condition(base.columns, 0)} UNION ALL
           SELECT n.k, r.id + 3 FROM ${name} AS r JOIN ${pick(tables).name} AS n ON n.id = r.id`,
        ],
      ],
    ]);
    relations.push({ name, columns }, { name, columns });
    return `${name}(${columns}) AS ${pick(["", "", "MATERIALIZED "])}(${body})`;
  }

  /** One join and one test, so that nothing else hides a row that was wrongly dropped. */
  function singleJoin() {
    const [left, right] = [source(0), source(chance(0.2) ? 1 : 0)];
    const both = [...left.columns, ...right.columns];
    const [near, far] = [pick(left.columns), pick(right.columns)];
    const test = weighted([
      [2, () => `${pick(both)} IS NULL`],
      [2, () => `${pick([near, far])} ${pick(["=", "<>", "<", ">="])} ${literal()}`],
      [2, () => `${pick([left, right]).columns[0]} <> ${between(0, 3)}`],
      [2, () => condition(both, 0, 1)],
    ]);
    return `SELECT * FROM ${left.sql} ${pick(JOINS)} ${right.sql}
      ON ${near} = ${far} ${pick(["WHERE", "WHERE", "AND"])} ${test}`;
  }

  const ctes = chance(0.25) ? several(1, 2, cte) : [];
  const body = chance(0.45) ? singleJoin() : query(between(0, 2), 3);
  const sql = ctes.length > 0 ? `WITH ${ctes.join(", ")} ${body}` : body;
  // Some of what was drawn has been replaced since.
  const used = Object.entries(parameters).filter(([name]) => new RegExp(`:${name}\\b`).test(sql));
  return { sql, parameters: Object.fromEntries(used) };
}
