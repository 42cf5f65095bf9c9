import type { SourceTable } from "../../src/catalog/source-schema.ts";
import type { StoreAddress } from "./store-address.ts";

/** The structure of a source of either kind. Only that kind's driver is loaded. */
export async function readSchema(source: StoreAddress): Promise<readonly SourceTable[]> {
  const read =
    source.kind === "sqlite"
      ? (await import("../libsql/schema-reader.ts")).sqliteSchemaReader(source.path)
      : (await import("../postgres/schema-reader.ts")).postgresSchemaReader(source.url);
  return read();
}
