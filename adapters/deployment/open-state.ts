import type { StateStore } from "../../src/state/state-store.ts";
import type { StoreAddress } from "./store-address.ts";

/**
 * Opens the state store at its current version, loading only the driver that it needs. A missing
 * SQLite file is a `SetupError` unless `create` is set.
 */
export async function openState(
  address: StoreAddress,
  { create = false }: { readonly create?: boolean } = {},
): Promise<StateStore> {
  if (address.kind === "postgres") {
    const { openPostgresState } = await import("../postgres/state-store.ts");
    return openPostgresState(address.url);
  }
  const { openSqliteState } = await import("../libsql/state-store.ts");
  return openSqliteState(address.path, create);
}
