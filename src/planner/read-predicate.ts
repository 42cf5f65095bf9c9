/**
 * Reads what a condition demands of plain columns. Whatever has no known shape demands nothing.
 *
 *     NOT (a < 5 OR b IN (1, 2)) AND lower(c) = 'x'   →   a >= 5 AND b <> 1 AND b <> 2
 */

import type { BinaryExpr, Expr, InListExpr, Select } from "sqlite3-parser";
import type { Constants } from "./constants.ts";
import type { Comparison } from "./plan.ts";
import {
  ALWAYS,
  type Check,
  fit,
  join,
  MAX_TESTS,
  MAX_WEIGHT,
  mapTests,
  type Predicate,
  testOf,
} from "./predicate.ts";
import { mayCollapse } from "./push-into-query.ts";
import { type Arm, type Column, columnOf, owns, type Scopes } from "./scope.ts";
import { COMPARISONS, unwrap } from "./syntax-tree.ts";

const NEGATED = { "=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<" } as const;
const MIRRORED = { "=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;

export interface PredicateReader {
  /** What holds whenever a condition of `arm` is true. */
  read(expr: Expr): Predicate;
  /** What holds whenever two columns are equal. */
  equate(left: Column, right: Column): Predicate;
}

/** `existsRead` is shared by a statement's readers, since each level of a nest meets all below it. */
export function predicateReader(
  arm: Arm,
  scopes: Scopes,
  constants: Constants,
  existsRead: Map<Select, Predicate>,
): PredicateReader {
  const isLocal = (column: Column) => arm.sources.some((source) => owns(source, column));

  function test(expr: Expr, check: Check): Predicate {
    const column = columnOf(scopes, expr);
    return column ? testOf(column, check) : ALWAYS;
  }

  /** With `negated`, what holds whenever `condition` is false. NULL is neither. */
  function read(condition: Expr, negated: boolean): Predicate {
    const expr = unwrap(condition);
    switch (expr.type) {
      case "UnaryExpr":
        return expr.op === "Not" ? read(expr.expr, !negated) : ALWAYS;
      case "BinaryExpr":
        return readBinary(expr, negated);
      case "BetweenExpr": {
        const { lhs, start, end } = expr;
        return expr.not === negated
          ? join("and", [compare(lhs, ">=", start), compare(lhs, "<=", end)])
          : join("or", [compare(lhs, "<", start), compare(lhs, ">", end)]);
      }
      case "InListExpr":
        return readList(expr, expr.not !== negated);
      case "InSelectExpr":
        return expr.not === negated ? among(expr.lhs, expr.rhs) : ALWAYS;
      case "ExistsExpr": {
        if (negated) return ALWAYS;
        const known = existsRead.get(expr.select) ?? readExists(expr.select);
        existsRead.set(expr.select, known);
        return known;
      }
      case "LikeExpr": {
        const isPlain = expr.op === "Like" && !expr.escape && expr.not === negated;
        const operand = isPlain && constants.operandOf(expr.rhs);
        return operand ? test(expr.lhs, { kind: "like", operand }) : ALWAYS;
      }
      case "IsNullExpr":
      case "NotNullExpr":
        return nullTest(expr.expr, (expr.type === "IsNullExpr") !== negated);
      default:
        // A column by itself. Text such as 'no' is false without being 0, so false says less.
        return test(
          expr,
          negated ? { kind: "not_null" } : { kind: "compare", op: "<>", operand: "0" },
        );
    }
  }

  function readBinary({ left, op, right }: BinaryExpr, negated: boolean): Predicate {
    if (op === "And" || op === "Or") {
      const kind = (op === "And") !== negated ? "and" : "or";
      return join(kind, [read(left, negated), read(right, negated)]);
    }
    if (op === "Is" || op === "IsNot")
      return readIs(left, unwrap(right), (op === "Is") !== negated);
    const comparison = COMPARISONS[op];
    return comparison ? compare(left, negated ? NEGATED[comparison] : comparison, right) : ALWAYS;
  }

  function readIs(left: Expr, right: Expr, same: boolean): Predicate {
    if (right.type === "NullLiteral") return nullTest(left, same);
    if (!same) return ALWAYS;
    // IS TRUE and IS FALSE test truth, not equality.
    if (right.type === "Id" && scopes.booleans.has(right))
      return read(left, /^f/i.test(right.name));
    const equal = compareWithConstant(left, "=", right);
    const mayBeNull = right.type !== "NumericLiteral" && right.type !== "StringLiteral";
    return mayBeNull ? join("or", [equal, nullTest(left, true)]) : equal;
  }

  function nullTest(expr: Expr, isNull: boolean): Predicate {
    return test(expr, { kind: isNull ? "null" : "not_null" });
  }

  function compare(left: Expr, op: Comparison, right: Expr): Predicate {
    const [column, other] = [columnOf(scopes, left), unwrap(right)];
    if (!column) return columnOf(scopes, right) ? compare(right, MIRRORED[op], left) : ALWAYS;
    const isSubquery = other.type === "SubqueryExpr";
    const yielded = isSubquery
      ? scopes.queryOf.get(other.select)?.columns[0]
      : columnOf(scopes, other);
    if (!yielded) return compareWithConstant(left, op, other);
    // A column computed from constants, as in `WITH bounds AS (SELECT :from AS low)`, holds that
    // value or NULL. On the left it would impose its own collation, so it counts on the right only.
    const bound = yielded.formula ? compareWithConstant(left, op, unwrap(yielded.formula)) : ALWAYS;
    if (op !== "=") return bound;
    return join("and", [
      bound,
      isSubquery ? equalTo(column, yielded, "subquery") : equate(column, yielded),
    ]);
  }

  function compareWithConstant(left: Expr, op: Comparison, right: Expr): Predicate {
    const operand = constants.operandOf(right);
    if (operand === undefined) return ALWAYS;
    const plain = test(left, { kind: "compare", op, operand });
    if (right.type !== "CastExpr") return plain;
    // A CAST brings an affinity. TEXT converts nothing in a column that has one of its own.
    const type = right.typeName?.name ?? "";
    if (/^(text|varchar|char)$/i.test(type)) return plain;
    if (!/^(integer|int|bigint|real|float|double|numeric|decimal)$/i.test(type)) return ALWAYS;
    // A numeric one converts the column's text, so every row that holds text is kept as well.
    return join("or", [plain, test(left, { kind: "compare", op: ">=", operand: "''" })]);
  }

  /** The values of a list have no affinity, whatever they are. */
  function readList({ lhs, rhs = [] }: InListExpr, excludes: boolean): Predicate {
    if (rhs.length === 0 || !columnOf(scopes, lhs)) return ALWAYS;
    const operands = rhs.flatMap((item) => constants.operandOf(item) ?? []);
    if (excludes) {
      return join(
        "and",
        operands
          .slice(0, MAX_TESTS)
          .map((operand) => test(lhs, { kind: "compare", op: "<>", operand })),
      );
    }
    return operands.length === rhs.length ? test(lhs, { kind: "in", operands }) : ALWAYS;
  }

  function among(expr: Expr, subquery: Select): Predicate {
    const [column, other] = [columnOf(scopes, expr), scopes.queryOf.get(subquery)?.columns[0]];
    return column && other ? equalTo(column, other, "subquery") : ALWAYS;
  }

  /** A subquery has a row only if one passes its `WHERE`, which may test the columns out here. */
  function readExists(subquery: Select): Predicate {
    const { select, compounds } = subquery;
    if (compounds || select.type !== "SelectFrom" || mayCollapse(select)) return ALWAYS;
    if (!select.whereClause) return ALWAYS;
    const sources = scopes.queryOf.get(subquery)?.arms[0]?.sources ?? [];
    const inner = new Set(sources.flatMap((source) => source.columns));
    const outer = mapTests(read(select.whereClause, false), (test) => {
      const { column, check } = test;
      if (inner.has(column)) return undefined;
      return check.kind === "equal" ? { ...test, check: { ...check, via: "subquery" } } : test;
    });
    return fit(outer, MAX_WEIGHT);
  }

  function equate(left: Column, right: Column): Predicate {
    const via = (other: Column) => (isLocal(other) ? "joined" : "correlated");
    return join("and", [equalTo(left, right, via(right)), equalTo(right, left, via(left))]);
  }

  return { read: (expr) => read(expr, false), equate };
}

export function equalTo(
  column: Column,
  other: Column,
  via: Extract<Check, { kind: "equal" }>["via"],
): Predicate {
  return {
    ...testOf(column, { kind: "equal", other, via }),
    alike: [...column.origins, ...other.origins],
  };
}
