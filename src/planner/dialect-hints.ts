import { didYouMean } from "../values/nearest-name.ts";
import { ALLOWED_FUNCTIONS } from "./functions.ts";

/** How SQLite spells what other dialects have as syntax. */
export const SPELLING = {
  cast: "SQLite has no :: cast. Write CAST(x AS INTEGER), REAL or TEXT; for a date, date(x).",
  ilike: "SQLite has no ILIKE. Write LIKE, which ignores the case of ASCII letters.",
  interval:
    "SQLite has no INTERVAL. Use a modifier: date('now', '-7 days') or datetime(x, '+1 month').",
  extract:
    "SQLite has no EXTRACT or date_part. Write CAST(strftime('%Y', x) AS INTEGER), with %m, %d, %H or %w for other parts, and unixepoch(x) for the epoch.",
  dateLiteral: "SQLite has no typed date literals. Write the text alone, such as '2026-01-31'.",
  regexp: "Regular expressions are not available. Use LIKE, GLOB or instr(text, part).",
  limit: "Write LIMIT n OFFSET m at the end of the statement.",
  distinctOn:
    "SQLite has no DISTINCT ON. Compute row_number() OVER (PARTITION BY … ORDER BY …) in a CTE, and keep the rows where it is 1.",
  quantifier:
    "SQLite has no ANY, ALL or arrays. Use IN (…), EXISTS, or min() or max() in a subquery.",
  lateral: "SQLite has no LATERAL. Use a correlated subquery or a window function.",
  qualify: "SQLite has no QUALIFY. Compute the window function in a CTE, and filter outside it.",
  timeZone:
    "SQLite has no AT TIME ZONE. Shift a UTC time with a modifier: datetime(x, '+2 hours').",
  substring: "Write substr(text, start, length); a negative start counts from the end.",
  position: "Write instr(text, part).",
  trim: "Write trim(text, characters), ltrim or rtrim.",
  rollup: "SQLite has no ROLLUP, CUBE or GROUPING SETS. Join one SELECT per level with UNION ALL.",
  percentile:
    "There is no median, mode or percentile function. Rank the rows with row_number() OVER (ORDER BY x) and count(*) OVER (), and pick from them.",
  series:
    "Count with a recursive CTE: WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 9).",
  jsonRows:
    "To expand a JSON array, join a recursive CTE of positions i below json_array_length(x), and read x ->> i.",
  singleQuotes: "Double quotes name a column; write a string in single quotes.",
  parameter:
    "Write a parameter as :name, with up to 64 ASCII letters, digits and underscores, not starting with a digit. ?, $name and @name are not supported.",
  nesting:
    "The statement is nested too deeply. Move inner queries and expressions into CTEs (WITH).",
} as const;

const REPLACEMENTS: readonly (readonly [functions: string, hint: string])[] = [
  [
    "now getdate sysdate curdate today clock_timestamp statement_timestamp transaction_timestamp",
    "Write datetime('now'), date('now') or unixepoch('now'), all in UTC.",
  ],
  [
    "date_trunc datetrunc date_bin timestamp_trunc",
    "Write date(x) for the day, date(x, 'start of month'), date(x, 'start of year'), or strftime('%Y-%m-%d %H:00:00', x).",
  ],
  ["extract date_part datepart year month day hour minute quarter dayofweek", SPELLING.extract],
  ["to_char date_format format_date", "Write strftime('%Y-%m-%d', x), or format('%.2f', x)."],
  [
    "to_date to_timestamp from_unixtime str_to_date make_date",
    "Write date(x) or datetime(x) for ISO text, and datetime(x, 'unixepoch') for Unix seconds.",
  ],
  ["unix_timestamp epoch", "Write unixepoch(x)."],
  ["age datediff date_diff timestampdiff", "Write julianday(a) - julianday(b), which gives days."],
  ["dateadd date_add date_sub adddate", SPELLING.interval],
  ["pow", "Write power(x, y)."],
  ["log log2", "Write ln(x) or log10(x); for another base, ln(x) / ln(base)."],
  ["mod", "Write x % y, which works on integers."],
  ["trunc truncate", "Write CAST(x AS INTEGER)."],
  ["greatest least", "Write max(a, b) or min(a, b); either is NULL if an argument is."],
  ["nvl", "Write coalesce(a, b)."],
  ["if", "Write iif(condition, a, b), or CASE."],
  ["len char_length character_length", "Write length(x)."],
  ["left right leftstr rightstr mid split_part", SPELLING.substring],
  ["position strpos charindex locate", SPELLING.position],
  ["btrim", SPELLING.trim],
  ["lpad rpad padl padr", "Write format('%05d', x) or format('%-10s', x)."],
  ["array_agg json_agg jsonb_agg listagg", "Write json_group_array(x) or group_concat(x, ', ')."],
  ["json_build_object jsonb_build_object", "Write json_object('key', value)."],
  ["bool_or bool_and every", "Write max(condition) or min(condition)."],
  ["count_if countif", "Write count(*) FILTER (WHERE condition)."],
  ["stddev stddev_samp var_samp", "Write stdev(x) or variance(x), both of a sample."],
  ["median mode percentile percentile_cont percentile_disc", SPELLING.percentile],
  ["regexp regexp_like regexp_replace regexp_match regexp_matches regexp_substr", SPELLING.regexp],
  ["any some", SPELLING.quantifier],
  ["rollup cube grouping", SPELLING.rollup],
  ["generate_series", SPELLING.series],
  ["json_each json_tree unnest json_array_elements jsonb_array_elements", SPELLING.jsonRows],
];

const REPLACEMENT_OF = new Map(
  REPLACEMENTS.flatMap(([functions, hint]) => functions.split(" ").map((name) => [name, hint])),
);

/** What to write instead of a function from another dialect, by its lower-case name. */
export function replacementOf(name: string): string | undefined {
  return REPLACEMENT_OF.get(name);
}

export function unknownFunctionHint(name: string): string {
  const advice =
    replacementOf(name) ??
    didYouMean(name, ALLOWED_FUNCTIONS) ??
    "Use SQLite's core, date, maths, JSON, aggregate and window functions.";
  return `This function is not available. ${advice}`;
}
