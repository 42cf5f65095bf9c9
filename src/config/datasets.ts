import { type } from "arktype";
import { PROFILES } from "./limits.ts";
import { FieldFilterShape } from "./scope.ts";

const FIELD_TYPES = ["text", "integer", "real", "boolean", "timestamp"] as const;
export type FieldType = (typeof FIELD_TYPES)[number];

const AGGREGATES = ["count", "count_distinct", "sum", "avg", "min", "max"] as const;
export type Aggregate = (typeof AGGREGATES)[number];

export const DIRECTIONS = ["asc", "desc"] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** Editors show `description`, and an error says that the value must be it. */
const text = (description: string) => type.string.describe(description, "self");

const Column = text("a published column, or join.column for one of a joined table");

const FIELD_OPTIONS = {
  "description?": "string",
  "unit?": text("a timestamp's encoding, such as unix_seconds, or a label, such as USD"),
  "divide_by?": type("1 <= number.integer <= 1000000000000000").describe(
    "a whole number to divide by, such as 1000000 for micro-dollars",
    "self",
  ),
  "content?": type.boolean.describe("true or false: whether it needs a grant with content", "self"),
} as const;

const JoinShape = type({
  "+": "reject",
  table: text("a published table"),
  column: Column,
  references: text("a unique column of the joined table"),
});

const DimensionShape = type({
  "+": "reject",
  column: Column,
  type: type.enumerated(...FIELD_TYPES),
  ...FIELD_OPTIONS,
});

const MeasureShape = type({
  "+": "reject",
  aggregate: type.enumerated(...AGGREGATES),
  "column?": Column,
  "round?": type("0 <= number.integer <= 15").describe("a number of decimal places", "self"),
  ...FIELD_OPTIONS,
});

const DatasetShape = type({
  "+": "reject",
  table: text("the published table that has one row for each row of the dataset"),
  "description?": "string",
  "profile?": type.enumerated(...PROFILES),
  "joins?": { "[string]": JoinShape },
  "dimensions?": { "[string]": DimensionShape },
  "measures?": { "[string]": MeasureShape },
});

/** The `datasets` section of `weir.yaml`. */
export const DatasetsShape = type({ "[string]": DatasetShape });
export type DatasetConfig = typeof DatasetShape.infer;
export type DimensionConfig = typeof DimensionShape.infer;
export type MeasureConfig = typeof MeasureShape.infer;

const OrderShape = type({
  "+": "reject",
  field: "string",
  "direction?": type.enumerated(...DIRECTIONS),
});

const ReportShape = type({
  "+": "reject",
  "description?": "string",
  query: {
    "+": "reject",
    dataset: "string",
    "dimensions?": "string[]",
    "measures?": "string[]",
    "filters?": FieldFilterShape.array(),
    "order_by?": OrderShape.array(),
    "timezone?": text("an IANA time zone, such as Europe/Berlin"),
    "limit?": "number.integer >= 1",
  },
});

/** The `reports` section of `weir.yaml`. */
export const ReportsShape = type({ "[string]": ReportShape });
export type ReportConfig = typeof ReportShape.infer;
