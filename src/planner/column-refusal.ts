import type { Id, QualifiedExpr } from "sqlite3-parser";
import type { CatalogTable } from "../catalog/catalog.ts";
import type { WeirError } from "../errors.ts";
import { foldName } from "../values/text.ts";
import { SPELLING } from "./dialect-hints.ts";
import type { Names } from "./find-column.ts";
import { unknownColumnHint } from "./name-hints.ts";
import { refusalAt } from "./refusal.ts";
import { endOf } from "./syntax-tree.ts";

export type Reference = Id | QualifiedExpr;

/** In a result column, SQLite reads `INTERVAL '1 day'` as a column with an alias. */
const TYPED_LITERALS = new Map([
  ["interval", SPELLING.interval],
  ["date", SPELLING.dateLiteral],
  ["timestamp", SPELLING.dateLiteral],
]);

/** Refuses a column that nothing has. `tables` are all that the statement names. */
export function columnRefusal(
  sql: string,
  node: Reference,
  names: Names | undefined,
  tables: readonly CatalogTable[],
): WeirError {
  const qualifier = node.type === "QualifiedExpr" ? foldName(node.table.text) : undefined;
  const name = node.type === "QualifiedExpr" ? node.column.text : node.name;
  const nearby = (names?.sources ?? [])
    .filter((source) => qualifier === undefined || source.qualifiers.includes(qualifier))
    .flatMap((source) => source.table ?? []);
  const hint = unknownColumnHint(name, [...new Set([...nearby, ...tables])]);
  if (node.type === "QualifiedExpr") return refusalAt(node, hint);
  if (sql[node.span.offset] === '"') return refusalAt(node, `${hint} ${SPELLING.singleQuotes}`);
  const precedesString = sql.slice(endOf(node)).trimStart().startsWith("'");
  return refusalAt(node, (precedesString && TYPED_LITERALS.get(foldName(name))) || hint);
}
