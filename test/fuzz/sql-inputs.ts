import { ALLOWED_FUNCTIONS } from "../../src/planner/functions.ts";
import { typed } from "../support/deployment.ts";
import { randomQuery } from "../support/random-sql.ts";
import { mutateList, repeatedly } from "./mutate.ts";

const words = (text) => text.trim().split(/\s+/);

const FUNCTIONS = [...ALLOWED_FUNCTIONS].filter((name) => /^\w/.test(name));
const FORBIDDEN = words(`
  sqlite_schema sqlite_dbpage pragma_table_list json_each load_extension regexp median
  rowid _rowid_ oid main temp src password_hash login_tokens`);
const LITERALS = [
  ...words(`
    NULL TRUE FALSE 0 1 -1 2 3 0.5 -0.0 1e308 1e999 -1e999 0x7fffffffffffffff 2147483648
    9223372036854775807 -9223372036854775808 9223372036854775808 '' 'a' 'A' 'é😀' '%' 'a_%' '1' '1e999'
    x'' x'00' x'ff' x'c328' x'610062' char(0) char(55296) CAST(x'ff'AS"TEXT") zeroblob(70000)
    'now' '2026-01-31' 'unixepoch' 'localtime' 'subsec' '%Y-%m' '%s%s' '%.99999f' '%!*d' '%99999c' '%z%n'
    '{"a":[1,{"b":null}]}' '[1,2' '$' '$.a[0]' '$[#-1]' '$.' CURRENT_TIMESTAMP CURRENT_DATE`),
  ...["'+1 day'", "'start of month'", "'+99999999999 years'", "'weekday 9'"],
];
const OPERATORS = [
  ...words("= == <> != < <= > >= + - * / % || & | << >> -> ->> AND OR IS LIKE GLOB"),
  ...["IS NOT", "IS DISTINCT FROM", "IS NOT DISTINCT FROM", "NOT LIKE"],
];
const JOINS = [",", "JOIN", "CROSS JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL OUTER JOIN"];
const BOUNDS = ["UNBOUNDED PRECEDING", "CURRENT ROW", "UNBOUNDED FOLLOWING"];
const TOKENS = [
  ...words(`
    SELECT FROM WHERE GROUP BY HAVING ORDER LIMIT OFFSET WITH RECURSIVE AS ON USING NATURAL LEFT JOIN
    UNION ALL EXCEPT VALUES DISTINCT CASE WHEN THEN ELSE END CAST COLLATE ESCAPE BETWEEN IN NOT EXISTS
    OVER FILTER WINDOW INDEXED MATCH REGEXP RAISE RETURNING INSERT DELETE PRAGMA ATTACH EXPLAIN
    ( ( ) ) , , . ; * ' " [ ] \` -- /* */ :: ? ?1 :p0 :é $a @a #1 1e 0x x'1' 1_0 __proto__ constructor`),
  ...["\0", "\ud800", "\ufeff", "\u00a0", "\n"],
  ...OPERATORS,
  ...LITERALS,
  ...FORBIDDEN,
];

/** A valid query of the kind that the planner pushes down, with a few tokens changed. */
export function mutatedSql(random, tables) {
  const { sql, parameters } = randomQuery(random, tables);
  const tokens = sql.match(/x?'[^']*'|[\w:]+|[<>=|]+|\S/g);
  const mutate = (list) => mutateList(random, list, random.chance(0.4) ? tokens : TOKENS);
  return { sql: repeatedly(random, 0, 2, tokens, mutate).join(" "), parameters: typed(parameters) };
}

/** A statement drawn from all of SQLite's grammar for `SELECT`, with no regard for its meaning. */
export function grammarSql(random, tables) {
  const { between, chance, pick, several, weighted } = random;
  const relations = tables.map(({ name }) => name);
  const maybe = (probability, make) => (chance(probability) ? make() : "");
  const quoted = (name) => (chance(0.9) ? name : pick([`"${name}"`, `[${name}]`, `\`${name}\``]));
  const name = (known) => quoted(pick(chance(0.01) ? FORBIDDEN : known));
  const collation = () => ` COLLATE ${pick(["NOCASE", "RTRIM", "BINARY"])}`;
  const column = (aliases) => `${maybe(0.9, () => `${pick(aliases)}.`)}${name(["id", "k"])}`;
  let aliasCount = 0;

  function expression(depth, aliases) {
    if (depth <= 0) return aliases.length > 0 && chance(0.5) ? column(aliases) : pick(LITERALS);
    const part = () => expression(between(0, depth - 1), aliases);
    const not = () => maybe(0.2, () => "NOT ");
    const call = () =>
      `${name(FUNCTIONS)}(${several(pick([0, 1, 1, 1]), pick([1, 1, 2, 3]), part)})`;
    return weighted([
      [8, () => `${part()} ${pick(OPERATORS)} ${part()}`],
      [4, call],
      [2, () => `${pick(["-", "+", "~", "NOT"])} (${part()})`],
      [2, () => `CAST(${part()} AS ${pick(["INTEGER", "TEXT", "REAL", "BLOB", "VARCHAR(3)"])})`],
      [2, () => `${part()} ${not()}IN (${several(0, 3, part)})`],
      [1, () => `${part()} ${not()}BETWEEN ${part()} AND ${part()}`],
      [1, () => `${part()} LIKE ${part()} ESCAPE ${pick(["'\\'", "'%'", "NULL"])}`],
      [1, () => `${part()}${pick([" ISNULL", " NOT NULL", collation()])}`],
      [1, () => `(${part()}, ${part()}) ${pick(["=", "<", "IS"])} (${part()}, ${part()})`],
      [1, () => `CASE ${maybe(0.5, part)} WHEN ${part()} THEN ${part()} ELSE ${part()} END`],
      [1, () => `${aggregate(part)} OVER (${window(part)})`],
      [1, () => `${pick(["", "EXISTS ", `${part()} IN `])}(${query(depth - 1, 1, aliases)})`],
    ]);
  }

  function aggregate(part) {
    const called = pick(words("count sum total avg min max group_concat json_group_array stdev"));
    const inside = `${maybe(0.1, () => "DISTINCT ")}${part()}${maybe(0.1, () => ordering(part))}`;
    return `${called}(${inside})${maybe(0.2, () => ` FILTER (WHERE ${part()})`)}`;
  }

  function ordering(part) {
    return ` ORDER BY ${part()}${pick(["", "", " DESC", " NULLS LAST", collation()])}`;
  }

  function window(part) {
    const bound = (side) => (chance(0.5) ? pick(BOUNDS) : `${pick(LITERALS)} ${side}`);
    const frame = () =>
      ` ${pick(["ROWS", "RANGE", "GROUPS"])} BETWEEN ${bound("PRECEDING")} AND ${bound("FOLLOWING")}`;
    return `${maybe(0.4, () => `PARTITION BY ${part()}`)}${ordering(part)}${maybe(0.3, frame)}`;
  }

  function select(depth, width, outer) {
    const aliases = several(0, pick([1, 2, 3]), () => `s${aliasCount++}`);
    const part = () => expression(between(0, depth), [...aliases, ...outer]);
    if (chance(0.05))
      return `VALUES ${several(1, 2, () => `(${several(width, width, () => pick(LITERALS))})`)}`;
    const sources = aliases.map((alias, index) => {
      const item = depth > 0 && chance(0.2) ? `(${query(depth - 1, 2, outer)})` : name(relations);
      if (index === 0) return ` FROM ${item} ${alias}`;
      return ` ${pick(JOINS)} ${item} AS ${alias}${pick(["", " USING (k)", ` ON ${part()}`])}`;
    });
    const grouped = chance(0.2);
    const output = () => (grouped && chance(0.6) ? aggregate(part) : part());
    return [
      `SELECT ${maybe(0.1, () => "DISTINCT ")}`,
      several(width, width, (index) => `${output()} AS ${["k", "id", "v"][index]}`),
      ...sources,
      maybe(0.5, () => ` WHERE ${part()}`),
      grouped
        ? maybe(0.7, () => ` GROUP BY ${part()}${maybe(0.3, () => ` HAVING ${output()}`)}`)
        : "",
    ].join("");
  }

  function query(depth, width, outer) {
    const compound = () => ` ${pick(["UNION", "UNION ALL", "EXCEPT"])} ${select(0, width, outer)}`;
    return [
      maybe(depth > 0 ? 0.15 : 0, () => commonTable(depth - 1)),
      select(depth, width, outer),
      maybe(0.15, compound),
      maybe(0.15, () => ordering(() => "1")),
      maybe(0.1, () => ` LIMIT ${pick(LITERALS)}${maybe(0.3, () => ` OFFSET ${pick(LITERALS)}`)}`),
    ].join("");
  }

  /** It may hide a table, and stays in the list of relations after its scope has ended. */
  function commonTable(depth) {
    const own = pick(["c", "c", "d", ...relations]);
    const step = () => `${expression(1, [own])}, id + 1 FROM ${own} LIMIT 20`;
    const body = chance(0.3) ? `SELECT 1, 1 UNION ALL SELECT ${step()}` : query(depth, 2, []);
    relations.push(own);
    return `WITH ${own}(k, id) AS ${pick(["", "MATERIALIZED ", "NOT MATERIALIZED "])}(${body}) `;
  }

  return { sql: query(between(0, 3), between(1, 3), []) };
}

/** One allowed function on odd arguments, since a native one may abort where others would fail. */
export function functionSql(random) {
  const { pick, several } = random;
  const call = `${pick(FUNCTIONS)}(${several(1, pick([1, 2, 3, 4]), () => pick(LITERALS))})`;
  return {
    sql: pick([
      `SELECT ${call}`,
      `SELECT id FROM t0 WHERE k = ${call}`,
      `SELECT ${call} OVER () FROM t1`,
    ]),
  };
}
