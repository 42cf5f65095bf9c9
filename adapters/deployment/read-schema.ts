import type { SourceTable } from "../../src/catalog/source-schema.ts";
import type { StoreAddress } from "./store-address.ts";

/** The structure of a source of either kind. Only that kind's driver is loaded. */
export async function readSchema(source: StoreAddress): Promise<readonly SourceTable[]> {
  if (source.kind === "postgres") {
    const { readPostgresSchema } = await import("../postgres/schema-reader.ts");
    return readPostgresSchema(source.url);
  }
  const { readSqliteSchema } = await import("../libsql/schema-reader.ts");
  return readSqliteSchema(source.path);
}
