const TYPES = [
  ...["INTEGER", "INTEGER", "INTEGER", "TEXT", "TEXT", "REAL", "NUMERIC", "DATE", "BLOB", ""],
  ...["TEXT COLLATE NOCASE", "TEXT COLLATE RTRIM", "COLLATE NOCASE"],
];

const NUMBERS = ["0", "1", "1", "2", "2", "3", "4", "-1", "1.0", "2.5", "10"];
const TEXTS = ["'a'", "'A'", "'a '", "'ab'", "'B'", "'b'", "''", "'1'", "'2'", "'02'", "'1.0'"];
const RARITIES = [
  "9007199254740993",
  "9007199254740992.0",
  "x'61'",
  "'2001-02-03'",
  "'2999-01-01'",
];

/** A SQL literal from a pool small enough for values to meet, of any type whatever its place. */
export function randomLiteral(random, type = "") {
  const textual = type.startsWith("TEXT");
  return random.weighted([
    [textual ? 5 : 12, () => random.pick(NUMBERS)],
    [textual ? 12 : 4, () => random.pick(TEXTS)],
    [2, () => "NULL"],
    [1, () => random.pick(RARITIES)],
  ]);
}

/**
 * Tables with mixed affinities, collations, keys and indexes, and rows of mixed types.
 * Columns share their names across tables, so that `USING` and `NATURAL` have something to join.
 */
export function randomTables(random, prefix = "t") {
  const shared = random.pick(TYPES);
  return random.several(3, 4, (index) => {
    const name = `${prefix}${index}`;
    const columns = [
      { name: "id", type: "INTEGER" },
      { name: "k", type: random.chance(0.7) ? shared : random.pick(TYPES) },
      ...random.several(1, 3, (i) => ({
        name: `${"abc"[i]}${index % 2}`,
        type: random.pick(TYPES),
      })),
    ];
    const rows = random.several(index === 3 ? 0 : 4, 10, (i) =>
      columns.map(({ name, type }) => (name === "id" ? String(i) : randomLiteral(random, type))),
    );
    return {
      name,
      columns,
      rows,
      key: random.pick(["", "", "PRIMARY KEY", "PRIMARY KEY", "UNIQUE"]),
      indexed: columns.slice(1).filter(() => random.chance(0.3)),
    };
  });
}

/** The SQL that creates and fills tables. `bare` leaves out keys and indexes. */
export function schemaSql(tables, { bare = false, reversed = false } = {}) {
  const statements = tables.flatMap(({ name, columns, rows, key, indexed }) => {
    const definitions = columns.map(
      (column) => `${column.name} ${column.type} ${column.name === "id" && !bare ? key : ""}`,
    );
    return [
      `CREATE TABLE ${name} (${definitions.join(", ")})`,
      ...(reversed ? rows.toReversed() : rows).map((row) => `INSERT INTO ${name} VALUES (${row})`),
      ...(bare ? [] : indexed).map(
        (column) => `CREATE INDEX ${name}_${column.name} ON ${name} (${column.name})`,
      ),
    ];
  });
  return `BEGIN; ${statements.join(";\n")}; COMMIT`;
}
