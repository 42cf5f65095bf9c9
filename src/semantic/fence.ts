import { EVERY_ROW, type Filter, type Plan } from "../planner/plan.ts";
import type { Relation } from "./dataset.ts";
import { isPlainJoin, type Restriction, requiredBy, type Statement } from "./statement.ts";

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
  const passesKeys = (relation: Relation) =>
    isPlainJoin(relation) &&
    !isRepeated(relation) &&
    !(relation.join && isRepeated(relation.join.from.relation));
  const isWhole =
    policy.every(({ exact, relation }) => exact && (required.has(relation) || !relation.join)) &&
    relations.every(
      (relation) => (relation.join && !required.has(relation)) || passesKeys(relation),
    );

  function policyFilter(relation: Relation): Filter {
    const keys = relations.flatMap((joined): Filter[] => {
      const { table, join } = joined;
      if (join?.from.relation !== relation || !required.has(joined) || !passesKeys(joined))
        return [];
      const of = { table: table.name, column: join.key.name };
      return [{ kind: "keys", column: join.from.column.name, of }];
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
    if (!passesKeys(relation)) return EVERY_ROW;
    const of = { table: join.from.relation.table.name, column: join.from.column.name };
    return { kind: "keys", column: join.key.name, of };
  }

  const tables = plan.tables.map((need) => {
    const terms = relations.filter(({ table }) => table.name === need.table).map(filterOf);
    const [only] = terms;
    const filter: Filter = only && terms.length === 1 ? only : { kind: "or", terms };
    return { ...need, filter };
  });
  return { ...plan, tables };
}

function conditionsOn(relation: Relation, restrictions: readonly Restriction[]): Filter[] {
  return restrictions.filter((each) => each.relation === relation).map((each) => each.condition);
}
