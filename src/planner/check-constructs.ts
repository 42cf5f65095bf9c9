import type { AstNode, Expr } from "sqlite3-parser";
import { foldName } from "../values/text.ts";
import { replacementOf, SPELLING, unknownFunctionHint } from "./dialect-hints.ts";
import { ALLOWED_FUNCTIONS } from "./functions.ts";
import { refusalAt } from "./refusal.ts";
import { argumentsOf, type Call, isCall, nameOf, unwrap } from "./syntax-tree.ts";

const COLLATIONS = new Set(["binary", "nocase", "rtrim"]);
const NO_SCHEMA = "Write a published table's name alone, without a schema.";

/** Refuses whatever a statement may not contain, wherever it stands: dead code is checked too. */
export function checkConstructs(nodes: readonly AstNode[]): void {
  for (const node of nodes) {
    const fault = faultOf(node);
    if (fault) throw refusalAt(node.type === "TableCallSelectTable" ? node.tblName : node, fault);
  }
}

function faultOf(node: AstNode): string | undefined {
  switch (node.type) {
    case "FunctionCallExpr":
    case "FunctionCallStarExpr":
      return callFault(node);
    case "LikeExpr":
      if (node.op === "Match") return "Full-text MATCH is not available. Use LIKE or GLOB.";
      return node.op === "Regexp" ? SPELLING.regexp : undefined;
    case "CollateExpr":
      return COLLATIONS.has(foldName(node.collation))
        ? undefined
        : "The collations are BINARY, NOCASE and RTRIM.";
    case "QualifiedName":
      return node.dbName && NO_SCHEMA;
    case "QualifiedExpr":
      return node.schema && NO_SCHEMA;
    case "TableCallSelectTable":
      return tableFunctionFault(node.tblName.objName.text);
    case "InTableExpr":
      return node.args && tableFunctionFault(node.rhs.objName.text);
    case "IndexedByIndexed":
      return "Remove INDEXED BY: the query runs on a snapshot, which has its own indexes.";
    case "WithinGroupFunctionCallOrder":
      return SPELLING.percentile;
    case "RaiseExpr":
      return "RAISE is for triggers only.";
    default:
      // An allow-list, so that a node from a later version of the grammar is refused.
      return HARMLESS.has(node.type) ? undefined : "This construct is not supported.";
  }
}

function callFault(call: Call): string | undefined {
  const name = nameOf(call);
  if (!ALLOWED_FUNCTIONS.has(name)) return unknownFunctionHint(name);
  if (name === "concat_ws" && !isShortSeparator(argumentsOf(call)[0])) {
    return "The separator of concat_ws must be a parameter, a string literal or char(…).";
  }
  return undefined;
}

/** In SQLite 3.45 a separator of over 16 MB overflows a buffer. A whole request is far smaller. */
function isShortSeparator(expr: Expr | undefined): boolean {
  return expr?.type === "VariableExpr" || isSpelledOut(expr);
}

function isSpelledOut(expr: Expr | undefined): boolean {
  const bare = expr && unwrap(expr);
  if (bare?.type === "BinaryExpr") {
    return bare.op === "Concat" && isSpelledOut(bare.left) && isSpelledOut(bare.right);
  }
  return !!bare && (isCall(bare) ? nameOf(bare) === "char" : bare.type.endsWith("Literal"));
}

function tableFunctionFault(name: string): string {
  const advice = replacementOf(foldName(name)) ?? "Select from published tables and CTEs.";
  return `Table-valued functions and virtual tables are not available. ${advice}`;
}

// biome-ignore format: one line for each part of the grammar
const HARMLESS: ReadonlySet<AstNode["type"]> = new Set([
  "Select", "CompoundSelect", "SelectFrom", "SelectValues", "ValuesRow", "SortedColumn", "Limit",
  "With", "CommonTableExpr", "IndexedColumn",
  "ExprResultColumn", "StarResultColumn", "TableStarResultColumn", "AsAs", "ElidedAs", "Name",
  "FromClause", "TableSelectTable", "SelectSelectTable", "SubSelectTable", "NotIndexedIndexed",
  "JoinedSelectTable", "CommaJoinOperator", "TypedJoinJoinOperator",
  "OnJoinConstraint", "UsingJoinConstraint",
  "Id", "VariableExpr", "UnaryExpr", "BinaryExpr", "ParenthesizedExpr", "CaseExpr", "WhenThen",
  "BetweenExpr", "InListExpr", "IsNullExpr", "NotNullExpr",
  "SubqueryExpr", "ExistsExpr", "InSelectExpr",
  "CastExpr", "Type", "MaxSizeTypeSize", "TypeSizeTypeSize",
  "NumericLiteral", "StringLiteral", "BlobLiteral", "NullLiteral",
  "CurrentDateLiteral", "CurrentTimeLiteral", "CurrentTimestampLiteral",
  "FunctionTail", "SortListFunctionCallOrder",
  "WindowDef", "Window", "WindowOver", "NameOver", "FrameClause",
  "CurrentRowFrameBound", "PrecedingFrameBound", "FollowingFrameBound",
  "UnboundedPrecedingFrameBound", "UnboundedFollowingFrameBound",
] as const);
