import { type Reason, WeirError } from "../errors.ts";

/** The reasons whose hints are fixed text, and never come from the planner or the engine. */
const PLAIN_REASONS: readonly Reason[] = [
  "access_denied",
  "authority_unavailable",
  "capacity_unavailable",
  "release_unavailable",
  "state_unavailable",
];

const HINTS: Partial<Record<Reason, string>> = {
  invalid_request:
    "The result could not be computed, as when a sum overflows. Narrow or simplify the request.",
  source_unavailable:
    "The dataset's source cannot be read now. If this lasts, an operator can run `weir catalog check`.",
  result_encoding_unavailable:
    "A value is infinite or is not valid text. Filter its row out, or leave its field out.",
  deadline_exceeded: "The request ran out of time. Add a filter, such as a shorter period.",
};

/** Replaces a hint that may speak of SQL, tables or columns. The label stays as it is. */
export function reword(error: WeirError): WeirError {
  const { reason, detail } = error;
  if (PLAIN_REASONS.includes(reason)) return error;
  const hint = reason === "resource_limit" ? limitHint(detail ?? "") : HINTS[reason];
  return new WeirError(reason, { detail, hint });
}

function limitHint(detail: string): string {
  if (detail.endsWith("cell_bytes") || detail.endsWith("row_bytes")) {
    return "A value is too large. Leave out fields that hold long text.";
  }
  return detail.startsWith("compute/result")
    ? "The result is too large. Ask for fewer fields, or lower the limit."
    : "The request needs too much data. Add a filter, such as a shorter period; limit does not help.";
}
