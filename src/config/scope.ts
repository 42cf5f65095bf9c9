import { type } from "arktype";
import { CAPABILITIES, FILTER_OPERATORS } from "../access/authority.ts";

/** A test of a dataset's field. */
export const FieldFilterShape = type({
  "+": "reject",
  field: "string > 0",
  op: type.enumerated(...FILTER_OPERATORS),
  "values?": "string[]",
});

const DatasetScopeShape = type({
  "+": "reject",
  dataset: "string > 0",
  fields: "string[]",
  row_policy: FieldFilterShape.array().default(() => []),
});

/** A grant's scope, as the file given to `weir grant set` holds it. */
export const ScopeShape = type({
  "+": "reject",
  capabilities: type.enumerated(...CAPABILITIES).array(),
  datasets: DatasetScopeShape.array().default(() => []),
  content: "boolean = false",
});
