const names = (list: string) => list.trim().split(/\s+/);

/** The functions that read the clock when their time value is `'now'` or absent. */
export const DATE_FUNCTIONS: ReadonlySet<string> = new Set(
  names("date time datetime julianday unixepoch strftime timediff"),
);

/** Scalar functions whose value depends on their arguments alone. */
export const PURE_FUNCTIONS: ReadonlySet<string> = new Set(
  names(`
    abs char coalesce concat concat_ws format glob hex ifnull iif instr length like lower ltrim
    max min nullif octet_length printf quote replace round rtrim sign soundex substr substring
    trim typeof unhex unicode upper

    acos acosh asin asinh atan atan2 atanh ceil ceiling cos cosh cot degrees exp floor ln log10
    pi power radians sin sinh sqrt tan tanh

    -> ->> json json_array json_array_length json_error_position json_extract json_insert
    json_object json_patch json_quote json_remove json_replace json_set json_type json_valid
    jsonb jsonb_array jsonb_extract jsonb_insert jsonb_object jsonb_patch jsonb_remove
    jsonb_replace jsonb_set
  `),
);

/**
 * The pure functions that an index may hold. libSQL's maths functions are not marked deterministic,
 * and JSON ones fail on ordinary text.
 */
export const INDEXABLE_FUNCTIONS: ReadonlySet<string> = new Set(
  names(`
    coalesce ifnull iif instr length lower ltrim nullif replace round rtrim substr substring trim upper
  `),
);

/** `min` and `max` aggregate only when they have one argument. */
export const AGGREGATE_FUNCTIONS: ReadonlySet<string> = new Set(
  names(`
    avg count group_concat max min stdev string_agg sum total variance
    json_group_array json_group_object jsonb_group_array jsonb_group_object
  `),
);

const WINDOW_FUNCTIONS = names(`
  cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number
`);

const OTHER_FUNCTIONS = names(`
  current_date current_time current_timestamp likelihood likely random randomblob sqlite_version
  unlikely zeroblob
`);

/**
 * Every function that a statement may call, in lower case, with those behind operators. libSQL
 * ships others that read files, crash the process or give wrong answers, so this is an allow-list.
 */
export const ALLOWED_FUNCTIONS: ReadonlySet<string> = new Set([
  ...DATE_FUNCTIONS,
  ...PURE_FUNCTIONS,
  ...AGGREGATE_FUNCTIONS,
  ...WINDOW_FUNCTIONS,
  ...OTHER_FUNCTIONS,
]);
