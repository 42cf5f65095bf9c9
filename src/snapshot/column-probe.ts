import { LRUCache } from "lru-cache";
import type { CatalogTable } from "../catalog/catalog.ts";
import { invalidRequest } from "../errors.ts";
import { ALLOWED_FUNCTIONS } from "../planner/functions.ts";
import type { Plan } from "../planner/plan.ts";
import { quoteName } from "../values/text.ts";
import { type Connection, readValue } from "./connection.ts";

/** What SQLite itself says that a statement reads and returns. */
export interface Probe {
  readonly resultColumns: readonly string[];
  /** The columns read of each table that is opened at all. */
  readonly reads: ReadonlyMap<string, ReadonlySet<string>>;
  readonly functions: ReadonlySet<string>;
}

const CALLS_FUNCTION = /^(Function|PureFunc|AggStep1?|AggInverse|AggValue|AggFinal)$/;
const REACHES_OUT = /^(VOpen|OpenWrite|ReopenIdx)$/;

/**
 * Compiles statements on tables that have the published columns and no rows or keys, and reads the
 * bytecode. That names the columns to copy. It also checks tables and functions again, by a method
 * that shares nothing with the planner's.
 */
export class ColumnProbe {
  readonly #connection: Connection;
  readonly #declared = new Set<string>();
  readonly #tableAtPage = new Map<number, CatalogTable>();
  readonly #probes = new LRUCache<string, Probe>({
    max: 512,
    maxSize: 2 * 1024 * 1024,
    sizeCalculation: (_, statement) => statement.length,
  });

  constructor(connection: Connection) {
    this.#connection = connection;
    // An automatic index would read columns that the query does not need.
    connection.exec("PRAGMA page_size = 512; PRAGMA automatic_index = OFF");
  }

  /** `tables` are those of the plan. Throws `SqlFault` if the statement does not compile. */
  probe(plan: Plan, tables: readonly CatalogTable[]): Probe {
    const statement = plan.lifted?.statement ?? plan.statement;
    let probe = this.#probes.get(statement);
    if (!probe) {
      for (const table of tables) this.#declare(table);
      const resultColumns = this.#connection.prepare(statement).columnNames();
      probe = { resultColumns, ...this.#explain(plan.probe ?? statement, tables) };
      this.#probes.set(statement, probe);
    }
    return probe;
  }

  #declare(table: CatalogTable): void {
    if (this.#declared.has(table.name)) return;
    // Types decide which subqueries SQLite flattens, and it refuses some joins once they are.
    const columns = table.columns.map(({ name, type }) => `${quoteName(name)} ${type}`).join(", ");
    this.#connection.exec(`CREATE TABLE ${quoteName(table.name)} (${columns})`);
    const findPage = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
    this.#tableAtPage.set(Number(readValue(this.#connection, findPage, [table.name])), table);
    this.#declared.add(table.name);
  }

  #explain(statement: string, planned: readonly CatalogTable[]) {
    const program = this.#connection.prepare(`EXPLAIN ${statement}`).rows();
    const reads = new Map<string, Set<string>>();
    const functions = new Set<string>();
    const cursors = new Map<unknown, CatalogTable>();
    for (const [, opcode, cursor, page, database, detail] of program) {
      if (opcode === "OpenRead") {
        const table = this.#tableAtPage.get(Number(page));
        if (!table || database !== 0n || !planned.includes(table)) throw unsupported();
        cursors.set(cursor, table);
        reads.set(table.name, new Set());
      } else if (CALLS_FUNCTION.test(String(opcode))) {
        const name = String(detail).replace(/\(-?\d+\)$/, "");
        if (!ALLOWED_FUNCTIONS.has(name)) throw unsupported();
        functions.add(name);
      } else if (REACHES_OUT.test(String(opcode))) {
        throw unsupported();
      }
    }
    // A second pass, since a subroutine can come before the code that opens its cursor.
    for (const [, opcode, cursor, index] of program) {
      const table = opcode === "Column" ? cursors.get(cursor) : undefined;
      const column = table?.columns[Number(index)];
      if (table && column) reads.get(table.name)?.add(column.name);
    }
    return { reads, functions };
  }
}

function unsupported() {
  return invalidRequest("Use only published tables and supported functions.");
}
