import type { Constant } from "../planner/plan.ts";
import type { SqlValue } from "../values/typed-value.ts";
import { decodeCell, safeCell } from "./cells.ts";
import { type Connection, isFault, readValue } from "./connection.ts";
import type { Affinity } from "./source-reader.ts";

export type NamedValues = Readonly<Record<string, SqlValue>>;

/** A constant's value as a column of this affinity compares it. Undefined if it cannot be had. */
export type Evaluate = (constant: Constant, affinity: Affinity) => SqlValue | undefined;

const LARGEST_OPERAND_BYTES = 64 * 1024;

// Comparing with a CAST applies numeric affinity, which converts only well-formed numbers.
const AS_NUMBER = "iif(typeof(x) = 'text' AND x = CAST(x AS NUMERIC), CAST(x AS NUMERIC), x)";
const WITH_AFFINITY: Record<Affinity, string> = {
  INTEGER: AS_NUMBER,
  REAL: AS_NUMBER,
  NUMERIC: AS_NUMBER,
  TEXT: "iif(typeof(x) IN ('integer', 'real'), CAST(x AS TEXT), x)",
  BLOB: "x",
};

/** Evaluates a plan's constants in SQLite, except those whose value is plain to see. */
export function evaluator(connection: Connection, parameters: NamedValues): Evaluate {
  return (constant, affinity) => {
    const value = plainValue(constant, parameters);
    if (value !== undefined && !isConverted(value, affinity)) return value;
    const sql = `SELECT ${safeCell("v")}
      FROM (SELECT ${WITH_AFFINITY[affinity]} AS v FROM (SELECT (${constant}\n) AS x))
      WHERE ifnull(octet_length(v), 0) <= ${LARGEST_OPERAND_BYTES}`;
    try {
      return decodeCell(readValue(connection, sql, parameters));
    } catch (error) {
      // The query may never reach the constant, so whether it fails is left to the query.
      if (isFault(error, "sql", "too_big")) return undefined;
      throw error;
    }
  };
}

function plainValue(constant: Constant, parameters: NamedValues): SqlValue | undefined {
  if (/^:\w+$/.test(constant)) return parameters[constant.slice(1)];
  if (/^\d{1,18}$/.test(constant)) return BigInt(constant);
  if (/^'[^']*'$/.test(constant)) return constant.slice(1, -1);
  return undefined;
}

function isConverted(value: SqlValue, affinity: Affinity): boolean {
  if (affinity === "BLOB") return false;
  if (affinity === "TEXT") return typeof value === "bigint" || typeof value === "number";
  return typeof value === "string";
}
