import { type AstNode, type ColumnDefinition, parseStmt, type Stmt } from "sqlite3-parser";
import { ALLOWED_FUNCTIONS } from "../../src/planner/functions.ts";
import { endOf, isCall, nameOf, nodesOf } from "../../src/planner/syntax-tree.ts";
import { foldName } from "../../src/values/text.ts";

/** Every name that a piece of SQL mentions, folded, whatever its scope. */
export interface Mentions {
  readonly tables: ReadonlySet<string>;
  /** Every other name. Aliases are among them. */
  readonly columns: ReadonlySet<string>;
  readonly functions: ReadonlySet<string>;
}

/** What the text of a `CREATE TABLE` says of a column, beyond what the pragmas do. */
export interface ColumnSyntax {
  /** The comment that ends its line. */
  readonly comment: string | undefined;
  /** What its expression mentions, if it is generated. */
  readonly generated: Mentions | undefined;
}

const TRAILING_COMMENT = /^[ \t]*,?[ \t]*(?:--(.*)|\/\*(.*?)\*\/[ \t]*,?[ \t]*(?:\r?\n|\)))/;

/** The statement that SQLite keeps for a table or view, if it can be parsed. */
export function parseDefinition(sql: string): Stmt | undefined {
  const parsed = parseStmt(sql);
  return parsed.status === "ok" ? parsed.root : undefined;
}

export function mentionsOf(root: AstNode): Mentions {
  const tables = new Set<string>();
  const columns = new Set<string>();
  const functions = new Set<string>();
  for (const node of nodesOf(root)) {
    if (isCall(node)) functions.add(nameOf(node));
    else if (node.type === "LikeExpr") functions.add(foldName(node.op));
    else if (node.type === "QualifiedName") tables.add(foldName(node.objName.text));
    else if (node.type === "Id") columns.add(foldName(node.name));
    else if (node.type === "Name") columns.add(foldName(node.text));
  }
  return { tables, columns, functions };
}

/** The columns of a `CREATE TABLE`, by folded name. Empty for anything else. */
export function columnSyntax(sql: string): Map<string, ColumnSyntax> {
  const definition = parseDefinition(sql);
  if (definition?.type !== "CreateTableStmt" || !("columns" in definition.body)) return new Map();
  return new Map(
    definition.body.columns.map((column) => [foldName(column.colName.text), syntaxOf(column, sql)]),
  );
}

function syntaxOf(column: ColumnDefinition, sql: string): ColumnSyntax {
  const [, line, block] = TRAILING_COMMENT.exec(sql.slice(endOf(column))) ?? [];
  const [generated] = column.constraints.flatMap(({ constraint }) =>
    constraint.type === "GeneratedColumnConstraint" ? [mentionsOf(constraint.expr)] : [],
  );
  return { comment: (line ?? block)?.trim() || undefined, generated };
}

/** The engine evaluates views and virtual columns, so they are held to the functions of a query. */
export function whyNotEvaluated({ functions }: Mentions): string | undefined {
  const name = [...functions].find((called) => !ALLOWED_FUNCTIONS.has(called));
  return name && `It calls ${name}(), which Weir's SQLite lacks, refuses or computes differently.`;
}
