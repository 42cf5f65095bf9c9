import { CATEGORY_OF_REASON, LIMIT_DETAILS, PHASES } from "../../src/errors.ts";

/** Every label that a failed tool call may have. */
export const LABELS = new Set([
  ...Object.values(CATEGORY_OF_REASON),
  ...LIMIT_DETAILS.map((detail) => `limit_exceeded: ${detail}`),
  ...PHASES.map((phase) => `deadline_exceeded: ${phase}`),
]);

/** Adds one to `counts[name]`. */
export function tally(counts, name) {
  counts[name] = (counts[name] ?? 0) + 1;
}
