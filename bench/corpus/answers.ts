// Decides whether an answer is right, given that SQL leaves the order of tied rows open.
import { parseStmt } from "sqlite3-parser";
import { toTypedValue } from "../../mod.ts";

/** Sums of reals depend on the order of addition. */
const REAL_DIGITS = 11;

/** A row of typed cells as text that is equal for equal rows. */
export function rowKey(cells) {
  return JSON.stringify(
    cells.map(({ type, value }) => [
      type,
      type === "real" ? (value + 0).toPrecision(REAL_DIGITS) : value,
    ]),
  );
}

/** What plain libSQL answers: `{columns, rows, ms}`, or `{failed: "prepare" | "run"}`. */
export function plainAnswer(database, sql) {
  const started = performance.now();
  let statement;
  try {
    statement = database.prepare(sql).safeIntegers().raw();
    const values = statement.all();
    const ms = performance.now() - started;
    const cellOf = (value) =>
      toTypedValue(value instanceof ArrayBuffer ? new Uint8Array(value) : value);
    return {
      columns: statement.columns().map(({ name }) => name),
      rows: values.map((row) => rowKey(row.map(cellOf))),
      ms,
    };
  } catch {
    return { failed: statement ? "run" : "prepare" };
  }
}

/** Whether `rows` are the first rows of `expected` under some order of its ties. */
export function agreesUpToTies(database, sql, expected, rows) {
  if (rows.every((row, index) => row === expected.rows[index])) return true;
  const parsed = parseStmt(sql);
  if (parsed.root?.type !== "SelectStmt") return false;
  const { span, orderBy, limit } = parsed.root.body;
  const textOf = ({ offset, length }) => sql.slice(offset, offset + length);

  // Break the ties both ways. A run of ties ends wherever the two orders have had the same rows.
  const unlimited = sql.slice(span.offset, limit ? limit.span.offset : span.offset + span.length);
  const [ascending, descending] = ["ASC", "DESC"].map((direction) => {
    const terms = expected.columns.map((_, index) => `${index + 1} ${direction}`);
    return plainAnswer(database, `${unlimited}\n${orderBy ? "," : "ORDER BY"} ${terms}`).rows;
  });
  if (!ascending || !descending) return false;
  const runs = runsOfTies(ascending, descending);
  const skipped = limit?.offset
    ? database
        .prepare(`SELECT max(0, ${textOf(limit.offset.span)})`)
        .raw()
        .all()[0][0]
    : 0;
  return rows.every((row, index) => (count(runs[skipped + index], row, -1) ?? -1) >= 0);
}

/** For each position, the rows of its run with their counts. The positions of a run share one map. */
function runsOfTies(ascending, descending) {
  const unmatched = new Map();
  let run = new Map();
  return ascending.map((row, index) => {
    if (unmatched.size === 0) run = new Map();
    count(run, row, 1);
    count(unmatched, row, 1);
    count(unmatched, descending[index], -1);
    return run;
  });
}

function count(counts, key, change) {
  if (!counts) return undefined;
  const total = (counts.get(key) ?? 0) + change;
  if (total === 0) counts.delete(key);
  else counts.set(key, total);
  return total;
}
