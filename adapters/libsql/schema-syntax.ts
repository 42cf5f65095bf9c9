import { type AstNode, parseStmt, type Stmt, traverse } from "sqlite3-parser";
import { foldName } from "../../src/values/text.ts";

/** Every name that a piece of SQL mentions, folded, whatever its scope. */
export interface Mentions {
  readonly tables: ReadonlySet<string>;
  readonly columns: ReadonlySet<string>;
  readonly functions: ReadonlySet<string>;
}

/** The statement that SQLite keeps for a table or view, if it can be parsed. */
export function parseDefinition(sql: string): Stmt | undefined {
  const parsed = parseStmt(sql);
  return parsed.status === "ok" ? parsed.root : undefined;
}

export function mentionsOf(root: AstNode): Mentions {
  const tables = new Set<string>();
  const columns = new Set<string>();
  const functions = new Set<string>();
  traverse(root, {
    enter(node, parent) {
      switch (node.type) {
        case "TableSelectTable":
        case "TableCallSelectTable":
          tables.add(foldName(node.tblName.objName.text));
          break;
        case "InTableExpr":
          tables.add(foldName(node.rhs.objName.text));
          break;
        case "FunctionCallExpr":
        case "FunctionCallStarExpr":
          functions.add(foldName(node.name.name));
          break;
        case "LikeExpr":
          functions.add(foldName(node.op));
          break;
        case "Id":
          if (parent?.type !== "FunctionCallExpr" || parent.name !== node) {
            columns.add(foldName(node.name));
          }
          break;
        case "Name":
          columns.add(foldName(node.text));
          break;
      }
      return undefined;
    },
  });
  return { tables, columns, functions };
}

/** What the expression of each generated column mentions, by the column's folded name. */
export function generatedColumns(definition: Stmt | undefined): Map<string, Mentions> {
  const generated = new Map<string, Mentions>();
  if (definition?.type !== "CreateTableStmt" || !("columns" in definition.body)) return generated;
  for (const { colName, constraints } of definition.body.columns) {
    for (const { constraint } of constraints) {
      if (constraint.type !== "GeneratedColumnConstraint") continue;
      generated.set(foldName(colName.text), mentionsOf(constraint.expr));
    }
  }
  return generated;
}

/** Why SQL that calls these functions cannot be evaluated here, if it cannot. */
export function whyNotEvaluated({ functions }: Mentions): string | undefined {
  const name = [...functions].find((called) => REFUSED.has(called));
  return name && `It calls ${name}(), which Weir's SQLite lacks, refuses or computes differently.`;
}
const REFUSED = new Set(["log", "readfile", "writefile", "regexp", "match"]);
