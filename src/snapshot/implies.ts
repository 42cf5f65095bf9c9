import type { Comparison } from "../planner/plan.ts";
import type { SqlValue } from "../values/typed-value.ts";
import type { RowFilter, RowTest } from "./row-filter.ts";
import type { LiveTable } from "./source-reader.ts";

const MAX_STEPS = 10_000;
const ASCII = /^[\0-\x7f]*$/;

const HOLDS: Record<Comparison, (order: number) => boolean> = {
  "=": (order) => order === 0,
  "<>": (order) => order < 0 || order > 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

/**
 * Whether every row that `narrow` keeps is certain to be kept by `wide`, as `day >= 5 AND n = 1`
 * implies `day > 2`. False may just mean that it could not be shown.
 */
export function implies(narrow: RowFilter, wide: RowFilter, live: LiveTable): boolean {
  let steps = 0;
  function prove(a: RowFilter, b: RowFilter): boolean {
    if (++steps > MAX_STEPS) return false;
    if (b.kind === "and") return b.terms.every((term) => prove(a, term));
    if (a.kind === "or") return a.terms.every((term) => prove(term, b));
    if ("terms" in a && a.terms.some((term) => prove(term, b))) return true;
    if ("terms" in b) return b.terms.some((term) => prove(a, term));
    if ("terms" in a || a.column !== b.column) return false;
    return testImplies(a, b, live.columns.get(a.column)?.collation === "BINARY");
  }
  return prove(narrow, wide);
}

function testImplies(a: RowTest, b: RowTest, binary: boolean): boolean {
  if (b.kind === "expression") {
    const isSame = a.kind === "expression" && a.sql === b.sql;
    return isSame && a.operands.every((operand, index) => operand === b.operands[index]);
  }
  if (b.kind === "not_null") return a.kind !== "null" && a.kind !== "expression";
  if (b.kind === "null") return a.kind === "null";
  if (b.kind === "like" || b.kind === "contains" || b.kind === "starts_with") {
    return a.kind === b.kind && "operand" in a && a.operand === b.operand;
  }
  const points = pointsOf(a);
  if (b.kind === "in") {
    const members = new Set(b.operands);
    return points?.every((point) => members.has(point)) ?? false;
  }
  if (b.kind !== "compare") return false;
  if (points) return points.every((point) => HOLDS[b.op](compare(point, b.operand, binary)));
  if (a.kind !== "compare") return false;
  const order = compare(a.operand, b.operand, binary);
  if (a.op === b.op && order === 0) return true;
  // Two bounds in the same direction: the first's own end must satisfy the second.
  const isBound = a.op !== "<>" && b.op !== "<>" && a.op[0] === b.op[0];
  return isBound && HOLDS[b.op](order);
}

function pointsOf(test: RowTest): readonly SqlValue[] | undefined {
  if (test.kind === "in") return test.operands;
  return test.kind === "compare" && test.op === "=" ? [test.operand] : undefined;
}

/** SQLite's order of two values, or NaN where JavaScript's might differ from it. */
function compare(a: SqlValue, b: SqlValue, binary: boolean): number {
  if (a === b) return 0;
  if (isNumber(a) && isNumber(b)) return Number(a > b) - Number(a < b);
  if (binary && isAscii(a) && isAscii(b)) return a < b ? -1 : 1;
  return Number.NaN;
}

function isNumber(value: SqlValue): value is bigint | number {
  return typeof value === "bigint" || typeof value === "number";
}

function isAscii(value: SqlValue): value is string {
  return typeof value === "string" && ASCII.test(value);
}
