import type { Expr, FromClause, JoinedSelectTable, SelectTable } from "sqlite3-parser";
import { foldName } from "../values/text.ts";
import { mayBeMadeUp, type Names } from "./find-column.ts";
import { refusalAt } from "./refusal.ts";
import type { Column, Restriction, Source } from "./scope.ts";
import { conjunctsOf } from "./syntax-tree.ts";

/** The bits of the parser's join type. `FULL` is both `LEFT` and `RIGHT`. */
const NATURAL = 4;
const LEFT = 8;
const RIGHT = 16;

/** SQLite's own limit. */
const MAX_JOINED = 64;

/** A resolved `FROM` clause. */
export interface From {
  readonly sources: Source[];
  readonly restrictions: Restriction[];
  readonly nullable: Set<Source>;
  /** The columns that `*` leaves out, since `USING` merged them into one further left. */
  readonly merged: Set<Column>;
  /** The `ON` expressions. One inside parentheses sees only the `group` that it joins. */
  readonly conditions: { readonly expr: Expr; readonly group?: From }[];
  /** See {@link Names.mergesLeft}. */
  mergesLeft: boolean;
  /** Whether the order of the columns of `*` is certain. */
  starIsCertain: boolean;
}

/** Opens a table or subquery under the given names, or else under its own. */
export type OpenSource = (
  table: Exclude<SelectTable, { type: "SubSelectTable" }>,
  groupAliases: readonly string[],
) => Source;

/** Lists the sources of a `FROM`, and works out which of them each join condition restricts. */
export function resolveFrom(
  clause: FromClause | undefined,
  open: OpenSource,
  groupAliases: readonly string[] = [],
): From {
  const first = clause?.select;
  if (!first) return fromOf([]);
  // SQLite ignores parentheses around the start of a FROM.
  const from =
    first.type === "SubSelectTable" && !first.alias
      ? resolveFrom(first.from, open, groupAliases)
      : resolveItem(first, open, groupAliases);
  for (const join of clause.joins ?? []) {
    addJoin(from, resolveItem(join.table, open, groupAliases), join);
    if (from.sources.length > MAX_JOINED) {
      throw refusalAt(join, `A FROM clause may join ${MAX_JOINED} tables.`);
    }
  }
  return from;
}

function fromOf(sources: Source[]): From {
  return {
    sources,
    restrictions: [],
    nullable: new Set(),
    merged: new Set(),
    conditions: [],
    mergesLeft: true,
    starIsCertain: true,
  };
}

function resolveItem(item: SelectTable, open: OpenSource, groupAliases: readonly string[]): From {
  if (item.type !== "SubSelectTable") return fromOf([open(item, groupAliases)]);
  const only = onlyItemOf(item.from);
  // Around a single table, SQLite drops the parentheses and any alias inside them.
  if (only) return resolveItem({ ...only, alias: item.alias }, open, groupAliases);

  const aliases = item.alias ? [...groupAliases, foldName(item.alias.name.text)] : groupAliases;
  const group = resolveFrom(item.from, open, aliases);
  return {
    ...fromOf([...group.sources]),
    restrictions: group.restrictions,
    nullable: group.nullable,
    conditions: group.conditions.map((condition) => ({ group, ...condition })),
    mergesLeft: false,
    starIsCertain: false,
  };
}

function onlyItemOf({ select, joins }: FromClause): SelectTable | undefined {
  if (joins) return undefined;
  return select?.type === "SubSelectTable" && !select.alias ? onlyItemOf(select.from) : select;
}

function addJoin(left: From, right: From, { operator, constraint }: JoinedSelectTable): void {
  const type = (operator.type === "TypedJoinJoinOperator" && operator.joinType) || 0;
  const keepsLeft = (type & LEFT) !== 0;
  const keepsRight = (type & RIGHT) !== 0;
  const on = constraint?.type === "OnJoinConstraint" ? constraint.expr : undefined;
  const using = constraint?.type === "UsingJoinConstraint" ? constraint.columns : [];
  const rightNames = () => right.sources.flatMap((source) => [...source.columnNamed.keys()]);
  const shared = type & NATURAL ? rightNames() : using.map(({ text }) => foldName(text));

  left.mergesLeft &&= right.mergesLeft && !keepsRight;
  const pairs = shared.flatMap((name) => {
    const [leftColumn, rightColumn] = [columnIn(left, name), columnIn(right, name)];
    return leftColumn && rightColumn ? [[leftColumn, rightColumn] as const] : [];
  });
  for (const [, column] of pairs) left.merged.add(column);
  const namesAreCertain =
    shared.length === 0 || [...left.sources, ...right.sources].every(hasCertainNames);
  const pairsAreCertain = left.mergesLeft && namesAreCertain;
  left.starIsCertain &&=
    right.starIsCertain && namesAreCertain && (left.mergesLeft || left.merged.size === 0);

  for (const source of right.nullable) left.nullable.add(source);
  left.restrictions.push(...right.restrictions, {
    terms: on ? conjunctsOf(on) : [],
    pairs: pairsAreCertain ? pairs : [],
    // The rows of a side that an outer join keeps appear whether or not they match.
    targets: [...(keepsLeft ? [] : left.sources), ...(keepsRight ? [] : right.sources)],
    nullable: new Set(left.nullable),
  });
  if (keepsLeft) for (const source of right.sources) left.nullable.add(source);
  if (keepsRight) for (const source of left.sources) left.nullable.add(source);
  left.conditions.push(...right.conditions, ...(on ? [{ expr: on }] : []));
  left.sources.push(...right.sources);
}

function columnIn({ sources }: Pick<Names, "sources">, name: string): Column | undefined {
  return sources.find((source) => source.columnNamed.has(name))?.columnNamed.get(name);
}

function hasCertainNames({ table, columns, columnNamed }: Source): boolean {
  if (table) return true;
  return columnNamed.size === columns.length && !columns.some(({ name }) => mayBeMadeUp(name));
}
