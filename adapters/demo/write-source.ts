import Database from "libsql";
import { type Rows, tableEntries } from "./tables.ts";

/** Creates the demo's SQLite file. */
export function writeSource(path: string, rows: Rows): void {
  const database = new Database(path);
  try {
    database.exec("BEGIN");
    for (const [table, { columns, indexes = [] }] of tableEntries()) {
      const names = Object.keys(columns);
      const definitions = Object.entries(columns).map(([name, { sql }]) => `${name} ${sql}`);
      database.exec(`CREATE TABLE ${table} (${definitions.join(", ")})`);
      // One statement for the whole table takes a fraction of the time of one for each row.
      const values = names.map((_, index) => `value ->> ${index}`);
      const cells = rows[table].map((row: Record<string, unknown>) =>
        names.map((name) => row[name]),
      );
      database
        .prepare(`INSERT INTO ${table} SELECT ${values.join(", ")} FROM json_each(?)`)
        .run(JSON.stringify(cells, (_, cell) => (typeof cell === "bigint" ? String(cell) : cell)));
      for (const name of indexes) {
        database.exec(`CREATE INDEX ${table}_${name} ON ${table} (${name})`);
      }
    }
    database.exec("COMMIT");
  } finally {
    database.close();
  }
}
