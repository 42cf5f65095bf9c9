import type { DatasetScope, FieldFilter, Principal, Scope } from "../access/authority.ts";
import { WeirError } from "../errors.ts";
import type { Dataset, Dimension, Field } from "./dataset.ts";
import { type FieldTest, resolveTest, type TestContext } from "./field-test.ts";
import { findNamed } from "./find-named.ts";
import { inDocument, Misfit, reporting } from "./misfit.ts";
import { MOST_ENTRIES } from "./request.ts";
import { UTC } from "./time-zone.ts";

/** Stands for any caller while an operator's filters are checked. */
export const SOMEONE = { email: "?", subjectId: "?", applicationId: "?" } as const;

const STALE_POLICY =
  "The grant's row policy no longer fits this dataset. An operator can replace it with `weir grant set`.";

/** What one grant shows of a dataset. Nothing else may be used to answer its holder. */
export interface DatasetView {
  readonly dataset: Dataset;
  readonly fields: ReadonlyMap<string, Field>;
  readonly policy: readonly FieldFilter[];
  readonly content: boolean;
}

/** The datasets that a scope opens, by name. What the config no longer has is left out. */
export function viewsOf(datasets: ReadonlyMap<string, Dataset>, scope: Scope) {
  const views = new Map<string, DatasetView>();
  for (const entry of scope.datasets) {
    const dataset = datasets.get(entry.dataset);
    if (!dataset || isRepeated(entry, scope)) continue;
    const granted = new Set(entry.fields);
    const fields = [...dataset.fields].filter(
      ([name, field]) => granted.has(name) && (scope.content || !field.content),
    );
    const { content } = scope;
    views.set(dataset.name, {
      dataset,
      fields: new Map(fields),
      policy: entry.row_policy,
      content,
    });
  }
  return views;
}

/** The tests that every row must pass. A policy that no longer fits the config allows nothing. */
export function policyOf({ dataset, policy }: DatasetView, principal: Principal, now: bigint) {
  return reporting(
    () => resolvePolicy(dataset, policy, principal, now),
    () => new WeirError("access_denied", { hint: STALE_POLICY }),
  );
}

/** Throws a `ConfigError` for a dataset, field or policy value that the config lacks. */
export function checkScope(datasets: ReadonlyMap<string, Dataset>, scope: Scope, now: bigint) {
  scope.datasets.forEach((entry, index) => {
    inDocument(["datasets", index], () => {
      const dataset = findNamed(datasets, entry.dataset, "dataset", ["dataset"]);
      if (isRepeated(entry, scope)) {
        throw new Misfit(["dataset"], `${dataset.name} is listed more than once.`);
      }
      for (const [position, name] of entry.fields.entries()) {
        findNamed(dataset.fields, name, "field", ["fields", position]);
      }
      resolvePolicy(dataset, entry.row_policy, SOMEONE, now);
    });
  });
}

/** Two entries for one dataset could be meant as either's rows or as both's. */
function isRepeated(entry: DatasetScope, scope: Scope): boolean {
  return scope.datasets.some((other) => other !== entry && other.dataset === entry.dataset);
}

function resolvePolicy(
  { fields }: Dataset,
  policy: readonly FieldFilter[],
  principal: NonNullable<TestContext["principal"]>,
  now: bigint,
): FieldTest<Dimension>[] {
  if (policy.length > MOST_ENTRIES) {
    throw new Misfit(["row_policy"], `A row policy has at most ${MOST_ENTRIES} filters.`);
  }
  return policy.map((filter, index) => {
    const at = ["row_policy", index];
    // Always in UTC: a request's zone must not move the edge of what its caller may see.
    const { field, ...test } = resolveTest(filter, { fields, zone: UTC, now, principal }, at);
    if (field.kind === "dimension") return { ...test, field };
    throw new Misfit([...at, "field"], "A row policy tests dimensions, not measures.");
  });
}
