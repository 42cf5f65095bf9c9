import { quoteName } from "../values/text.ts";
import { type Parameters, type TypedValue, toTypedValue } from "../values/typed-value.ts";
import { type Bind, compileFilter, compileTest, isNegative } from "./compile-filter.ts";
import { type Dataset, type Dimension, lineage, type Relation } from "./dataset.ts";
import type { FieldTest } from "./field-test.ts";
import { grainSql } from "./grain.ts";
import { exactCondition, type Predicate } from "./predicate.ts";
import { fieldsOf, type Question, type Term } from "./question.ts";
import { columnSql, valueSql } from "./value-sql.ts";

/** A test of the rows of one relation. */
export interface Restriction extends Omit<Predicate, "exact"> {
  readonly relation: Relation;
  /** Whether a row of the dataset fails it when it has no row in `relation`. */
  readonly needsRow: boolean;
}

/** A question as SQL. Every value is a parameter, so the text depends on its form alone. */
export interface Statement {
  readonly sql: string;
  readonly parameters: Parameters;
  /** The relations that it reads, in the dataset's order. */
  readonly relations: readonly Relation[];
  /** Each one's `condition` keeps exactly its rows. */
  readonly policy: readonly Restriction[];
  /** The caller's own tests of rows. */
  readonly filters: readonly Restriction[];
}

export function compileStatement(
  dataset: Dataset,
  question: Question,
  rowPolicy: readonly FieldTest<Dimension>[],
): Statement {
  const parameters: Record<string, TypedValue> = {};
  // The two kinds of name keep a policy and a filter that look alike from sharing a statement.
  const bindPolicy = binder(parameters, "policy");
  const bindValue = binder(parameters, "value");
  const policy = rowPolicy.map((test): Restriction => {
    const { location } = test.field;
    const predicate = compileTest(test, bindPolicy);
    return {
      sql: predicate.sql,
      condition: exactCondition(predicate, location),
      relation: location.relation,
      needsRow: test.op !== "is_null",
    };
  });
  const filters: Restriction[] = [];
  const having: Predicate[] = [];
  for (const test of question.tests) {
    const predicate = compileFilter(test, bindValue);
    const needsRow = test.op !== "is_null" && !isNegative(test);
    if (test.field.kind === "measure") having.push(predicate);
    else filters.push({ ...predicate, relation: test.field.location.relation, needsRow });
  }

  const fields = [...fieldsOf(question), ...rowPolicy.map(({ field }) => field)];
  const used = new Set(
    fields.flatMap(({ location }) => (location ? lineage(location.relation) : [])),
  );
  const relations = dataset.relations.filter((relation) => !relation.join || used.has(relation));
  const where = [...policy, ...filters];
  const required = requiredBy(where);
  const { select, groupBy, orderBy } = projection(question);
  const sql = [
    `SELECT ${select.join(", ")}`,
    ...relations.map((relation) => fromSql(relation, required.has(relation))),
    ...clause("WHERE", sqlOf(where), "\n  AND "),
    ...clause("GROUP BY", groupBy, ", "),
    ...clause("HAVING", sqlOf(having), "\n  AND "),
    ...clause("ORDER BY", orderBy, ", "),
  ].join("\n");
  return { sql, parameters, relations, policy, filters };
}

/** The relations in which a row of the dataset must have a match to pass `restrictions`. */
export function requiredBy(restrictions: readonly Restriction[]): Set<Relation> {
  return new Set(restrictions.flatMap((each) => (each.needsRow ? lineage(each.relation) : [])));
}

/** Whether a join compares its two columns as they are. */
function isPlainJoin({ join }: Relation): boolean {
  return join?.key.type === join?.from.column.type || join?.key.type === "INTEGER";
}

function binder(parameters: Record<string, TypedValue>, prefix: string): Bind {
  let count = 0;
  return (value) => {
    const name = `${prefix}${++count}`;
    parameters[name] = toTypedValue(value);
    return `:${name}`;
  };
}

/**
 * A row whose reference is NULL or dangling is kept, unless a test would drop it anyway: an inner
 * join then lets the keys of one side narrow the copy of the other.
 */
function fromSql(relation: Relation, required: boolean): string {
  const { table, alias, join } = relation;
  const named = `${quoteName(table.name)} AS ${alias}`;
  if (!join) return `FROM ${named}`;
  // The key is unique only under its own collation and affinity. Standing on the left gives it
  // the first, and `+` keeps the number 1 from matching both '1' and '01'.
  const key = columnSql({ relation, column: join.key });
  const reference = `${isPlainJoin(relation) ? "" : "+"}${columnSql(join.from)}`;
  return `${required ? "JOIN" : "LEFT JOIN"} ${named} ON ${key} = ${reference}`;
}

function projection({ columns, grouped, order, zone }: Question) {
  const termSql = ({ field, grain }: Term) =>
    grain && field.kind === "dimension" ? grainSql(field, grain, zone) : valueSql(field);
  const keySql = (term: Term) =>
    columns.includes(term) ? String(columns.indexOf(term) + 1) : termSql(term);
  return {
    select: columns.map((term, index) => `${termSql(term)} AS c${index + 1}`),
    groupBy: grouped ? columns.filter(({ field }) => field.kind === "dimension").map(keySql) : [],
    orderBy: order.map(({ term, direction }) => `${keySql(term)} ${direction.toUpperCase()}`),
  };
}

function sqlOf(predicates: readonly Pick<Predicate, "sql">[]): string[] {
  return predicates.map(({ sql }) => sql);
}

function clause(keyword: string, terms: readonly string[], separator: string): string[] {
  return terms.length > 0 ? [`${keyword} ${terms.join(separator)}`] : [];
}
