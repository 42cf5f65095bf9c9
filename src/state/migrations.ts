import { SetupError } from "../errors.ts";
import { accessSchema } from "./schema/access.ts";
import { evidenceSchema } from "./schema/evidence.ts";
import { governanceSchema } from "./schema/governance.ts";
import { receiptsSchema } from "./schema/receipts.ts";
import type { Dialect, StateSession, StateStore } from "./state-store.ts";

/** The statements that take a store from one version to the next. */
export type Migration = (dialect: Dialect) => readonly string[];

/** A store's version is the number of these that it has had. Append; never edit a released one. */
export const MIGRATIONS: readonly Migration[] = [
  (dialect) => [
    "CREATE TABLE weir.weir_versions (version BIGINT PRIMARY KEY)",
    ...accessSchema(dialect),
    ...receiptsSchema(dialect),
    ...governanceSchema(dialect),
    ...evidenceSchema(dialect),
  ],
];

const LIST_RELATIONS = {
  sqlite: "SELECT name FROM sqlite_schema",
  postgres: `SELECT c.relname AS name
             FROM pg_catalog.pg_class c
             JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
             WHERE n.nspname = 'weir'`,
};

const NOT_A_STATE_STORE = {
  sqlite: "The state file holds another database. Point `state` at a new file, not at the source.",
  postgres: "The state database has a schema `weir` that Weir did not make. Use another database.",
};

/**
 * Brings the store to the current version, all at once or not at all. Instances that start together
 * take turns. A store that is already current is only read.
 */
export async function migrate(state: StateStore, migrations = MIGRATIONS): Promise<void> {
  if ((await checkVersion(state, migrations)) === migrations.length) return;
  const { dialect } = state;
  await state.transaction(
    async (session) => {
      let version = await readVersion(session, dialect, migrations.length);
      if (dialect === "postgres") await ensureSchema(session);
      for (const migration of migrations.slice(version)) {
        for (const sql of migration(dialect)) await session.run({ sql });
        await session.run({
          sql: "INSERT INTO weir.weir_versions (version) VALUES (?)",
          args: [BigInt(++version)],
        });
      }
    },
    { lock: "migrations" },
  );
}

/** The store's version, or 0 if it is empty. Refuses a newer one, and someone else's database. */
export function checkVersion(state: StateStore, migrations = MIGRATIONS): Promise<number> {
  const run: StateSession["run"] = async (query) => ({ rows: await state.read(query), changes: 0 });
  return readVersion({ run }, state.dialect, migrations.length);
}

async function readVersion(session: StateSession, dialect: Dialect, latest: number) {
  const relations = await session.run({ sql: LIST_RELATIONS[dialect] });
  if (relations.rows.length === 0) return 0;
  if (!relations.rows.some(({ name }) => name === "weir_versions")) {
    throw new SetupError(NOT_A_STATE_STORE[dialect]);
  }
  const { rows } = await session.run({ sql: "SELECT MAX(version) AS n FROM weir.weir_versions" });
  const version = Number(rows[0]?.n);
  if (version > latest) {
    throw new SetupError(
      `The state store is at version ${version}, and this Weir knows only up to ${latest}. Upgrade Weir.`,
    );
  }
  return version;
}

/** `IF NOT EXISTS` would need the right to create schemas even where one was made for this role. */
async function ensureSchema(session: StateSession): Promise<void> {
  const found = await session.run({
    sql: "SELECT 1 FROM pg_catalog.pg_namespace WHERE nspname = 'weir'",
  });
  if (found.rows.length === 0) await session.run({ sql: "CREATE SCHEMA weir" });
}
