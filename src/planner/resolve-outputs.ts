import type { Expr, ResultColumn } from "sqlite3-parser";
import { foldName } from "../values/text.ts";
import { refusalAt } from "./refusal.ts";
import type { From } from "./resolve-from.ts";
import { type Arm, type Column, distinctRefs, type Output } from "./scope.ts";
import { textOf, unwrap } from "./syntax-tree.ts";

/** Bounds the work on unions of unions. A column with more origins counts as computed. */
const MAX_ORIGINS = 16;

/** The columns that a `*` or `t.*` stands for. */
export function expandStar(
  star: Exclude<ResultColumn, { type: "ExprResultColumn" }>,
  from: From,
): Output[] {
  let columns: readonly Column[];
  if (star.type === "StarResultColumn") {
    columns = from.sources.flatMap((source) => source.columns).filter((c) => !from.merged.has(c));
  } else {
    const qualifier = foldName(star.table.text);
    const sources = from.sources.filter((source) => source.qualifiers.includes(qualifier));
    if (sources.length === 0)
      throw refusalAt(star.table, "No table in FROM has this name or alias.");
    columns = sources.flatMap((source) => source.columns);
  }
  return columns.map((column) => ({ name: column.name, column }));
}

/** The folded name of a result column without an alias, as an enclosing query knows it. */
export function impliedName(sql: string, expr: Expr): string {
  let bare = unwrap(expr);
  while (bare.type === "CollateExpr") bare = unwrap(bare.expr);
  if (bare.type === "Id") return foldName(bare.name);
  return foldName(bare.type === "QualifiedExpr" ? bare.column.text : textOf(sql, expr));
}

/** The columns of a query: named by its first arm, and fed by all of them. */
export function columnsOfArms(arms: readonly Arm[]): Column[] {
  return (arms[0]?.outputs ?? []).map(({ name, column, expr }, index) => {
    if (arms.length === 1) {
      return {
        name,
        index,
        origins: column?.origins ?? [],
        formula: column ? column.formula : expr,
      };
    }
    const feeds = arms.map(({ outputs }) => outputs[index]?.column?.origins ?? []);
    const origins = feeds.every((feed) => feed.length > 0) ? distinctRefs(feeds.flat()) : [];
    return { name, index, origins: origins.length <= MAX_ORIGINS ? origins : [] };
  });
}
