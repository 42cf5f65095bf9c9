import type { Expr, Select } from "sqlite3-parser";
import type { StorageClass } from "../../src/catalog/catalog.ts";
import type { SourceColumn } from "../../src/catalog/source-schema.ts";
import { argumentsOf, nameOf, unwrap } from "../../src/planner/syntax-tree.ts";
import { foldName } from "../../src/values/text.ts";
import { declaredType } from "./schema-types.ts";

const INTEGER_FUNCTIONS = /^(count|length|instr|unixepoch|row_number|rank|dense_rank|ntile|sign)$/;
const REAL_FUNCTIONS = /^(avg|total|round|julianday|percent_rank|cume_dist|sqrt|power|ln|exp)$/;
const LIKE_FIRST_ARGUMENT = /^(sum|min|max|abs|coalesce|ifnull|nullif|lag|lead|\w+_value)$/;
const ARITHMETIC = /^(Add|Subtract|Multiply|Divide|Modulus)$/;

/**
 * Improves the types of a view's columns that declare none, such as `count(*)`, from their
 * expressions and from `inputs`, the columns of what the view reads. The view is never run.
 */
export function withInferredTypes(
  columns: readonly SourceColumn[],
  { select }: Select,
  inputs: readonly SourceColumn[],
): SourceColumn[] {
  const typeOfName = (name: string) =>
    inputs.find((input) => foldName(input.name) === foldName(name))?.type;

  function typeOf(given: Expr | undefined): StorageClass | undefined {
    const expr = given && unwrap(given);
    switch (expr?.type) {
      case "Id":
        return typeOfName(expr.name);
      case "QualifiedExpr":
        return typeOfName(expr.column.text);
      case "NumericLiteral":
        return /^\d+$/.test(expr.value) ? "INTEGER" : "REAL";
      case "CastExpr":
        return declaredType(expr.typeName?.name ?? "")?.type;
      case "CaseExpr":
        return typeOf(expr.whenThenPairs[0]?.then);
      case "UnaryExpr":
        return typeOf(expr.expr);
      case "BinaryExpr":
        if (ARITHMETIC.test(expr.op)) {
          return [expr.left, expr.right].every((e) => typeOf(e) === "INTEGER") ? "INTEGER" : "REAL";
        }
        return /^(Concat|Arrow)/.test(expr.op) ? "TEXT" : "INTEGER";
      case "FunctionCallExpr":
      case "FunctionCallStarExpr": {
        const name = nameOf(expr);
        if (INTEGER_FUNCTIONS.test(name)) return "INTEGER";
        if (REAL_FUNCTIONS.test(name)) return "REAL";
        const first = LIKE_FIRST_ARGUMENT.test(name) ? typeOf(argumentsOf(expr)[0]) : undefined;
        return name === "sum" && first !== "INTEGER" ? "REAL" : first;
      }
      default:
        return undefined;
    }
  }

  const outputs = select.type === "SelectFrom" ? select.columns : [];
  const expressions = outputs.flatMap((output) => ("expr" in output ? [output.expr] : []));
  const hasStar = expressions.length < outputs.length;
  return columns.map((column, position) => {
    // In a view, BLOB is also what SQLite says of a column that has no type at all.
    if (!column.typeIsGuess && column.type !== "BLOB") return column;
    const inferred = hasStar ? typeOfName(column.name) : typeOf(expressions[position]);
    const fallback = column.type === "BLOB" ? "TEXT" : column.type;
    return { ...column, type: inferred ?? fallback, typeIsGuess: true };
  });
}
