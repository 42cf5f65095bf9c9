import type { ColumnRef, Filter, Plan } from "../planner/plan.ts";
import type { Location, Relation } from "./dataset.ts";
import { type Restriction, requiredBy, type Statement } from "./statement.ts";

/**
 * Replaces a plan's source filters with ones that are safe under a row policy.
 *
 * Whether a copy fits its limits is visible to the caller. If the caller's filters chose among rows
 * outside the policy, `limit_exceeded` would answer questions about those rows. So the policy alone
 * decides which rows of each table may be copied, and the caller's filters narrow only the dataset's
 * own table, and only where the source applies the whole policy with them:
 *
 *     payments   fenced(rental_id among rentals, and then: paid_at >= :value1)
 *     rentals    store = :policy1
 *     customers  id among payments
 */
export function fencePlan(plan: Plan, { relations, policy, filters }: Statement): Plan {
  const required = requiredBy(policy);
  const isRepeated = (relation: Relation) =>
    relations.some((other) => other !== relation && other.table === relation.table);
  // A table has one copy, so one that is joined twice cannot stand for the keys of either join.
  const isWhole =
    policy.every(({ relation }) => required.has(relation) || !relation.join) &&
    relations.every(
      (relation) => (relation.join && !required.has(relation)) || !isRepeated(relation),
    );

  function policyFilter(relation: Relation): Filter {
    const keys = relations.flatMap((joined) => {
      const { join } = joined;
      if (join?.from.relation !== relation || !required.has(joined)) return [];
      return [amongKeys(join.from, { relation: joined, column: join.key })];
    });
    return { kind: "and", terms: [...conditionsOn(relation, policy), ...keys] };
  }

  function filterOf(relation: Relation): Filter {
    const { join } = relation;
    if (!join) {
      const terms = isWhole ? conditionsOn(relation, filters) : [];
      return { kind: "fenced", fence: policyFilter(relation), filter: { kind: "and", terms } };
    }
    if (required.has(relation)) return policyFilter(relation);
    return amongKeys({ relation, column: join.key }, join.from);
  }

  const tables = plan.tables.map((need) => {
    const terms = relations.filter(({ table }) => table.name === need.table).map(filterOf);
    const [only] = terms;
    const filter: Filter = only && terms.length === 1 ? only : { kind: "or", terms };
    return { ...need, filter };
  });
  return { ...plan, tables };
}

/** Columns that differ in affinity or collation can join on values that a list would miss. */
function amongKeys(tested: Location, keys: Location): Filter {
  const of = refOf(keys);
  const filter = { kind: "keys", column: tested.column.name, of, unbounded: true } as const;
  return { kind: "alike", columns: [refOf(tested), of], filter };
}

function refOf({ relation, column }: Location): ColumnRef {
  return { table: relation.table.name, column: column.name };
}

function conditionsOn(relation: Relation, restrictions: readonly Restriction[]): Filter[] {
  return restrictions.filter((each) => each.relation === relation).map((each) => each.condition);
}
