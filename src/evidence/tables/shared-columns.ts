import { MODES } from "../../execution/attempt.ts";
import { type Column, computed, key, nullable, text } from "../../state/table-definition.ts";
import { quoteText } from "../../values/text.ts";
import { OUTCOMES, QUALITIES, RESOURCES, type Resource } from "../vocabulary.ts";

/** Picks an expression by the value of `subject`. It is NULL for a value that has none. */
export function caseOf(subject: string, cases: readonly (readonly [string, string | undefined])[]) {
  const arms = cases.flatMap(([value, sql]) =>
    sql === undefined ? [] : [`WHEN ${quoteText(value)} THEN ${sql}`],
  );
  return `CASE ${subject} ${arms.join(" ")} END`;
}

export const MODE = text("The form of the request.", MODES);
export const OUTCOME = text(
  "completed if the computation returned, which does not prove delivery; else the category of the error. unresolved means that no outcome was recorded in time.",
  OUTCOMES,
);
export const QUALITY = text("lower_bound is partial or sampled; unavailable is NULL.", QUALITIES);
export const SOURCE_MEASUREMENT = text(
  "read: copied from the store. reuse: served by a retained snapshot, with no source read.",
  ["read", "reuse"],
);
export const SOURCE_BYTES_BASIS = computed(
  "'accounted_source'",
  text("accounted_source: the size of each copied cell, and at least eight bytes."),
);

/** The columns that say what a resource is, given the SQL of its name. */
export function resourceColumns(measurement: string): Record<string, Column> {
  const property = (read: (resource: Resource) => string | undefined) =>
    caseOf(
      measurement,
      RESOURCES.map((resource) => {
        const value = read(resource);
        return [resource.measurement, value && quoteText(value)];
      }),
    );
  const names = RESOURCES.map((resource) => resource.measurement);
  const units = RESOURCES.map(({ unit }) => unit);
  const bases = RESOURCES.flatMap(({ bytesBasis }) => bytesBasis ?? []);
  return {
    measurement: computed(measurement, key(text("What was measured. Never sum across.", names))),
    unit: computed(
      property(({ unit }) => unit),
      text("The unit of the measurement.", units),
    ),
    bytes_basis: computed(
      property(({ bytesBasis }) => bytesBasis),
      nullable(text("How bytes were counted; NULL for other units.", bases)),
    ),
  };
}
