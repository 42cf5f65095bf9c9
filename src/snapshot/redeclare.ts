import { quoteText } from "../values/text.ts";
import { type Connection, readValue } from "./connection.ts";
import { SNAPSHOT_SCHEMA } from "./snapshot.ts";

export interface Declaration {
  /** The table or index to declare anew. */
  readonly name: string;
  readonly table: string;
  /** Its `CREATE` statement, with no schema in any name. */
  readonly sql: string;
}

/** Changes what the snapshot schema says of stored entries, which stay as they are and must fit. */
export function redeclare(connection: Connection, { name, table, sql }: Declaration): void {
  const version = readValue(connection, `PRAGMA ${SNAPSHOT_SCHEMA}.schema_version`);
  connection.exec(`
    UPDATE ${SNAPSHOT_SCHEMA}.sqlite_schema
      SET tbl_name = ${quoteText(table)}, sql = ${quoteText(sql)}
      WHERE name = ${quoteText(name)};
    PRAGMA ${SNAPSHOT_SCHEMA}.schema_version = ${Number(version) + 1}`);
}
