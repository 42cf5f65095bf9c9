/** What is known at start of a value that a condition can read. Whatever is absent is unchecked. */
export interface KnownValue {
  /** What messages call it. */
  readonly name: string;
  /** Every field that it can have, in any call. */
  readonly fields?: ReadonlyMap<string, KnownValue | undefined>;
  /** Whether it has the same fields in every call. */
  readonly isFixed?: boolean;
  readonly element?: KnownValue;
}

export const REQUEST_FIELDS = ["tool", "arguments", "tables", "mode", "profile"] as const;
export const PRINCIPAL_FIELDS = ["kind", "id", "email", "application"] as const;

function record(name: string, plain: readonly string[], nested: Record<string, KnownValue> = {}) {
  const fields = new Map<string, KnownValue | undefined>(plain.map((field) => [field, undefined]));
  for (const [field, value] of Object.entries(nested)) fields.set(field, value);
  return { name, fields };
}

const listOf = (element: KnownValue): KnownValue => ({ name: "list", element });

const ARGUMENTS = record(
  "request.arguments",
  [
    ...["sql", "parameters", "limit", "profile"],
    ...["dataset", "dimensions", "measures", "timezone", "report"],
    ...["schema", "section", "tables", "offset", "include_columns"],
  ],
  {
    filters: listOf(record("filter", ["field", "op", "values"])),
    order_by: listOf(record("order", ["field", "direction"])),
  },
);

const COLUMN_FIELDS = "name type unit kind aggregate grain description content".split(" ");

const RESPONSE = record(
  "response",
  [
    ...["query_id", "profile", "truncated", "complete", "evidence"],
    ...["source_tables", "source_rows", "source_bytes"],
    ...["dataset", "grouped", "filters", "order_by", "timezone", "scope", "limits"],
    ...["datasets", "reports", "admin_sql", "execution_profiles", "approvals"],
    ...["revision", "dialect", "section", "total", "limit", "next_offset"],
    ...["tables", "relationships", "exclusions"],
  ],
  {
    columns: listOf(record("column", COLUMN_FIELDS)),
    rows: listOf(listOf(record("cell", ["type", "value"]))),
  },
);

/** The variables of a condition. */
export const VARIABLES: ReadonlyMap<string, KnownValue> = new Map<string, KnownValue>([
  ["request", { ...record("request", REQUEST_FIELDS, { arguments: ARGUMENTS }), isFixed: true }],
  ["principal", { ...record("principal", PRINCIPAL_FIELDS), isFixed: true }],
  ["response", RESPONSE],
]);
