import type { FieldFilter, Principal, Scope } from "../access/authority.ts";
import { WeirError } from "../errors.ts";
import type { Dataset, Dimension, Field } from "./dataset.ts";
import { type FieldTest, resolveTests, type TestContext } from "./field-test.ts";
import { findNamed } from "./find-named.ts";
import { inDocument, Misfit, replacingMisfit } from "./misfit.ts";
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
    if (!dataset) continue;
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
  return replacingMisfit(
    () => resolvePolicy(dataset, policy, principal, now),
    () => new WeirError("access_denied", { hint: STALE_POLICY }),
  );
}

/** Throws a `ConfigError` for a dataset, field or policy value that the config lacks. */
export function checkScope(datasets: ReadonlyMap<string, Dataset>, scope: Scope, now: bigint) {
  scope.datasets.forEach((entry, index) => {
    inDocument(["datasets", index], () => {
      const dataset = findNamed(datasets, entry.dataset, "dataset", ["dataset"]);
      for (const [position, name] of entry.fields.entries()) {
        findNamed(dataset.fields, name, "field", ["fields", position]);
      }
      resolvePolicy(dataset, entry.row_policy, SOMEONE, now);
    });
  });
}

function resolvePolicy(
  { fields }: Dataset,
  policy: readonly FieldFilter[],
  principal: NonNullable<TestContext["principal"]>,
  now: bigint,
): FieldTest<Dimension>[] {
  // Always in UTC: a request's zone must not move the edge of what its caller may see.
  const tests = resolveTests(policy, { fields, zone: UTC, now, principal }, ["row_policy"]);
  return tests.map(({ field, ...test }, index) => {
    if (field.kind === "dimension") return { ...test, field };
    throw new Misfit(
      ["row_policy", index, "field"],
      "A row policy tests dimensions, not measures.",
    );
  });
}
