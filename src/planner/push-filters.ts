/**
 * Works out which rows of each table a statement needs, from the outermost query inwards.
 *
 *     WITH e AS (SELECT * FROM events)
 *     SELECT … FROM e WHERE day = 1 UNION ALL SELECT … FROM e WHERE day = 2
 *
 *     →   events: day = 1 OR day = 2
 *
 * Each reference to a table gets a predicate such that dropping any rows that fail it leaves the
 * answer unchanged, whatever the other tables hold. That is why the predicates can be combined.
 */
import type { Expr, Select } from "sqlite3-parser";
import { accessPatternOf, arrangementOf } from "./access-pattern.ts";
import { carriedTests } from "./carry-equalities.ts";
import type { Constants } from "./constants.ts";
import type { AccessPattern, TableNeed } from "./plan.ts";
import {
  ALWAYS,
  fit,
  join,
  MAX_WEIGHT,
  mapTests,
  type Predicate,
  testsOf,
  weightOf,
} from "./predicate.ts";
import { pushIntoArm } from "./push-into-query.ts";
import { equalTo, predicateReader } from "./read-predicate.ts";
import {
  type Arm,
  type Column,
  columnOf,
  owns,
  type Query,
  type Scopes,
  type Source,
} from "./scope.ts";
import { filterOf } from "./write-filter.ts";

/** For a whole statement, so that no arrangement of CTEs makes planning slow or a plan huge. */
const TOTAL_WEIGHT = 16 * MAX_WEIGHT;

export function pushFilters(scopes: Scopes, constants: Constants): TableNeed[] {
  const tables = new Map<string, { needs: Predicate[]; accesses: AccessPattern[] }>();
  const demands = new Map<Query, Predicate[]>();
  const needOfColumn = new Map<Column, Predicate>();
  const existsRead = new Map<Select, Predicate>();
  let weightLeft = TOTAL_WEIGHT;

  function afford(predicate: Predicate): Predicate {
    const fitted = fit(predicate, Math.min(weightLeft, MAX_WEIGHT));
    weightLeft -= weightOf(fitted);
    return fitted;
  }

  function demand(query: Query, need: Predicate): void {
    const needs = demands.get(query) ?? [];
    needs.push(need);
    demands.set(query, needs);
  }

  function record({ table, query }: Source, need: Predicate, access?: AccessPattern): void {
    if (query) demand(query, need);
    if (!table) return;
    const entry = tables.get(table.name) ?? { needs: [], accesses: [] };
    entry.needs.push(need);
    if (access) entry.accesses.push(access);
    tables.set(table.name, entry);
  }

  /** In `x IN (SELECT k …)` as a term of `AND`, a `k` that no `x` has makes no difference. */
  function demandListed(term: Expr): void {
    if (term.type !== "InSelectExpr" || term.not) return;
    const [column, query] = [columnOf(scopes, term.lhs), scopes.queryOf.get(term.rhs)];
    if (column && query?.columns[0]) demand(query, equalTo(query.columns[0], column, "subquery"));
  }

  function pushArm(query: Query, arm: Arm, demanded: Predicate): void {
    const { read, equate } = predicateReader(arm, scopes, constants, existsRead);
    const ownerOf = new Map<Column, Source>();
    const partsOf = new Map<Source, Predicate[]>();
    for (const source of arm.sources) {
      partsOf.set(source, []);
      for (const column of source.columns) ownerOf.set(column, source);
    }
    arm.restrictions.forEach(({ terms, pairs, targets, nullable }, index) => {
      const parts = [...terms.map(read), ...pairs.map(([left, right]) => equate(left, right))];
      if (index === arm.restrictions.length - 1) parts.push(demanded);
      for (const term of terms) demandListed(term);
      const rule = join("and", parts);
      // Each term visits only the sources that it tests, so that a wide join stays linear.
      for (const term of rule.kind === "and" ? rule.terms : [rule]) {
        const tested = new Set(testsOf(term).flatMap(({ column }) => ownerOf.get(column) ?? []));
        for (const source of isNever(term) ? targets : tested) {
          if (!targets.includes(source)) continue;
          partsOf.get(source)?.push(projected(term, source, nullable.has(source)));
        }
      }
    });

    const own = [...partsOf].map(([source, parts]) => {
      const need = afford(join("and", parts));
      for (const { column } of testsOf(need)) needOfColumn.set(column, need);
      return { source, need };
    });
    const arrangement = arrangementOf(query, arm, scopes);
    for (const { source, need } of own) {
      const carried =
        weightLeft > 0 ? carriedTests(need, (column) => needOfColumn.get(column)) : [];
      const whole = join("and", [need, afford(join("and", carried))]);
      record(source, whole, accessPatternOf(source, whole, arrangement, scopes));
    }
  }

  for (const source of scopes.listed) record(source, ALWAYS);
  for (const query of scopes.queries) {
    // A CTE that nothing reads is demanded nothing, and so needs no row.
    const needs = demands.get(query) ?? (query.role === "value" ? [ALWAYS] : []);
    const demanded = fit(join("or", needs), MAX_WEIGHT);
    for (const arm of query.arms) pushArm(query, arm, pushIntoArm(demanded, query, arm, scopes));
  }
  return [...tables].map(([table, { needs, accesses }]) => ({
    table,
    filter: filterOf(table, join("or", needs)),
    accesses: [...new Map(accesses.map((access) => [JSON.stringify(access), access])).values()],
  }));
}

function isNever(predicate: Predicate): boolean {
  return predicate.kind === "or" && predicate.terms.length === 0;
}

/**
 * The part of a predicate that tests one source. Dropping a row from the nullable side of an outer
 * join can make a row of NULLs appear, so only tests that reject NULL may go there.
 */
function projected(predicate: Predicate, source: Source, isNullable: boolean): Predicate {
  return mapTests(predicate, (test) =>
    owns(source, test.column) && !(isNullable && test.check.kind === "null") ? test : undefined,
  );
}
