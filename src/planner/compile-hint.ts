import type { CatalogTable } from "../catalog/catalog.ts";
import { foldName } from "../values/text.ts";
import { SPELLING } from "./dialect-hints.ts";
import { ALLOWED_FUNCTIONS } from "./functions.ts";
import { spelled, unknownColumnHint } from "./name-hints.ts";
import type { Plan } from "./plan.ts";

/** A driver message can hold megabytes of data, and only its start says what went wrong. */
const TELLING_LENGTH = 400;

/** Anchored, so that data quoted later in a message cannot choose the hint. */
const FIXED_HINTS: readonly (readonly [RegExp, string])[] = [
  [/^(parser stack overflow|Expression tree is too large|Recursion limit)/, SPELLING.nesting],
  [
    /^(misuse of (aliased )?aggregate|aggregate functions are not allowed)/,
    "An aggregate cannot be used in WHERE, in GROUP BY or inside another aggregate. Use HAVING, or aggregate in a CTE first.",
  ],
  [
    /^misuse of (aliased )?window function/,
    "A window function needs OVER, and belongs in the result or ORDER BY. To filter on it, compute it in a CTE.",
  ],
  [
    /^(\S+ may not be used as a window function|FILTER |DISTINCT |ORDER BY may not be used)/,
    "OVER, FILTER, DISTINCT and ORDER BY apply only to aggregates. DISTINCT takes one argument and no OVER.",
  ],
  [/^no such window/, "Define the window in a WINDOW clause, or write OVER (…)."],
  [
    /^(frame |RANGE with offset|unsupported frame|cannot override|(second )?argument (of|to) nt)/,
    "Check the window: offsets are non-negative constants, RANGE with an offset needs one ORDER BY term, and ntile and nth_value take a positive integer.",
  ],
  [/^(HAVING clause on|a GROUP BY clause is required)/, "HAVING needs GROUP BY or an aggregate."],
  [
    /^\w+ (ORDER|GROUP) BY term/,
    "An ORDER BY or GROUP BY term names no result column. After UNION, order by a result column's name or position.",
  ],
  [
    /^(SELECTs to the left and right|all VALUES must have|table .* has \d+ values for)/s,
    "Every part of a compound SELECT, and a CTE's column list, must have the same number of columns.",
  ],
  [
    /^(sub-select returns|row value misused|IN\(\.\.\.\) element has)/,
    "A subquery or row value has the wrong number of columns for its place.",
  ],
  [
    /^(circular reference|multiple (recursive )?references|recursive |cannot use window functions in rec)/,
    "A recursive CTE is a first SELECT, then UNION ALL, then a SELECT that names the CTE once in FROM, with no aggregate or window. A CTE hides a table of the same name, even in its own body.",
  ],
  [/^cannot join using column/, "A USING column must be on both sides of the join."],
  [
    /^ON clause references tables to its right/,
    "An ON clause may use only tables joined before it.",
  ],
  [/^(at most \d+ tables|too many )/, "The statement has too many tables, columns or terms."],
  [/^integer overflow/, "An integer overflowed 64 bits. Use total(x), or CAST(x AS REAL)."],
  [
    /^(malformed JSON|JSON nested too deep)/,
    "A value is not valid JSON. Guard it: CASE WHEN json_valid(x) THEN x ->> '$.key' END.",
  ],
  [/^(bad JSON path|JSON path error)/, "A JSON path starts with $, as in '$.key' or '$[0]'."],
  [
    /^(JSON cannot hold BLOB|json_\w+\(\) )/,
    "JSON cannot hold a blob, and its functions take text keys or paths, each with one value.",
  ],
  [
    /^(Numerical (argument|result)|Domain error|Result too large)/,
    "A maths function was given a value outside its range, as in sqrt(-1) or ln(0). Guard it with CASE or nullif.",
  ],
  [/^datatype mismatch/, "LIMIT and OFFSET take integers."],
  [/^ESCAPE expression/, "ESCAPE takes a single character."],
  [/^LIKE or GLOB pattern too complex/, "The LIKE or GLOB pattern is too long."],
  [/^string or blob too big/, "A string or blob grew too large."],
  [/^(near |unrecognized token|incomplete input)/, "Syntax error. The dialect is SQLite 3.45."],
];

/**
 * Says how to fix a statement that SQLite failed to prepare or run. The driver's text only selects
 * among fixed hints and published names: none of it is repeated.
 */
export function compileHint(
  driverText: string,
  plan: Plan,
  tables: readonly CatalogTable[],
): string {
  const text = driverText.slice(0, TELLING_LENGTH);
  const named = tables.filter((table) => plan.tables.some((need) => need.table === table.name));

  const missing = /^no such column: (?:.*\.)?(.*)/s.exec(text)?.[1];
  if (missing !== undefined) {
    const hint = unknownColumnHint(missing, named);
    return plan.statement.includes(`"${missing}"`) ? `${hint} ${SPELLING.singleQuotes}` : hint;
  }
  const ambiguous = /^ambiguous (?:column name: |reference to )(?:.*\.)?(.*)/s.exec(text)?.[1];
  if (ambiguous !== undefined) return ambiguousColumnHint(ambiguous, named);

  const miscalled = /^wrong number of arguments to function (\w+)/.exec(text)?.[1];
  if (miscalled !== undefined) {
    const known = [...ALLOWED_FUNCTIONS].find((name) => name === foldName(miscalled));
    return `Wrong number of arguments to ${known ?? "a function"}.`;
  }
  return (
    FIXED_HINTS.find(([pattern]) => pattern.test(text))?.[1] ??
    "SQLite could not run this statement. Try its parts one at a time."
  );
}

function ambiguousColumnHint(name: string, tables: readonly CatalogTable[]): string {
  const published = tables
    .flatMap((table) => table.columns)
    .find((column) => foldName(column.name) === foldName(name));
  const subject = published ? `The column ${spelled(published.name)}` : "A column name";
  return `${subject} is ambiguous. Qualify it with its table's name or alias.`;
}
