import type pg from "pg";
import type { SourceColumn, SourceName, SourceTable } from "../../src/catalog/source-schema.ts";
import { SetupError } from "../../src/errors.ts";
import { quoteName } from "../../src/values/text.ts";
import { errorCode } from "../error-code.ts";
import {
  COLUMNS_JSON,
  HAS_HEIRS,
  INDEXES_JSON,
  IS_SOURCE_RELATION,
  type NativeColumn,
  type NativeIndex,
  type RelationKind,
} from "./column-catalog.ts";
import { connect } from "./connection.ts";
import { type Derivations, readDerivations } from "./derivations.ts";
import { typeMapping } from "./type-mapping.ts";

const OLDEST_VERSION = 13;
const INSUFFICIENT_PRIVILEGE = "42501";

interface Relation {
  readonly oid: number;
  readonly schema: string;
  readonly name: string;
  readonly kind: RelationKind;
  readonly populated: boolean;
  readonly partition: boolean;
  readonly inherits: boolean;
  readonly hasHeirs: boolean;
  readonly columns: readonly NativeColumn[];
  readonly indexes: readonly NativeIndex[];
  /** By column number. The relation's own is number 0. */
  readonly comments: Readonly<Record<number, string>> | null;
  readonly references: Readonly<Record<number, { table: SourceName; column: string }>> | null;
}

const RELATIONS = `
  SELECT c.oid, n.nspname AS schema, c.relname AS name, c.relkind AS kind,
    c.relispopulated AS populated,
    c.relispartition AS partition,
    EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid) AS inherits,
    ${HAS_HEIRS} AS "hasHeirs",
    ${COLUMNS_JSON} AS columns,
    ${INDEXES_JSON} AS indexes,
    (
      SELECT json_object_agg(objsubid, description) FROM pg_description
      WHERE objoid = c.oid AND classoid = 'pg_class'::regclass
    ) AS comments,
    (
      SELECT json_object_agg(k.conkey[1], json_build_object(
        'table', json_build_object('schema', pn.nspname, 'name', p.relname),
        'column', pa.attname))
      FROM pg_constraint k
      JOIN pg_class p ON p.oid = k.confrelid
      JOIN pg_namespace pn ON pn.oid = p.relnamespace
      JOIN pg_attribute pa ON pa.attrelid = p.oid AND pa.attnum = k.confkey[1]
      WHERE k.conrelid = c.oid AND k.contype = 'f' AND k.conparentid = 0
        AND cardinality(k.conkey) = 1
    ) AS "references"
  FROM pg_class c
  JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE ${IS_SOURCE_RELATION}
  ORDER BY n.nspname <> 'public', n.nspname, c.relname`;

/** Reads the structure of every schema but the system's and `weir`, as the URL's role sees it. */
export async function readPostgresSchema(url: string): Promise<SourceTable[]> {
  const client = await connect(url);
  try {
    return await readTables(client);
  } catch (error) {
    if (error instanceof SetupError) throw error;
    const cause = errorCode(error) || "connection lost";
    throw new SetupError(
      `PostgreSQL's system catalogs could not be read (${cause}). See the server's log.`,
    );
  } finally {
    await client.end();
  }
}

async function readTables(client: pg.Client): Promise<SourceTable[]> {
  const version = await client.query<{ server_version_num: string }>("SHOW server_version_num");
  if (Number(version.rows[0]?.server_version_num) < OLDEST_VERSION * 10_000) {
    throw new SetupError(`Weir needs PostgreSQL ${OLDEST_VERSION} or later.`);
  }
  await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off");
  const relations = (await client.query<Relation>(RELATIONS)).rows;
  const derivations = await readDerivations(client);
  await client.query("ROLLBACK");

  const tables: SourceTable[] = [];
  for (const relation of relations) {
    const unusable = whyUnusable(relation) ?? (await whyViewFails(client, relation));
    tables.push({
      schema: relation.schema,
      name: relation.name,
      description: relation.comments?.[0],
      columns: relation.columns.map((column) => sourceColumn(relation, column, derivations)),
      uniqueKeys: uniqueKeys(relation),
      ...derivations.ofView(relation.oid),
      unusable,
    });
  }
  return tables;
}

function whyUnusable(relation: Relation): string | undefined {
  if (relation.partition) return "A partition: its rows are read through its parent table.";
  if (relation.inherits) return "An inheritance child: its rows are read through its parent table.";
  if (relation.columns.length === 0) return "It has no columns.";
  if (!relation.columns.some((column) => column.readable)) {
    return "The database role cannot read it: it lacks the SELECT privilege, or USAGE on the schema.";
  }
  if (!relation.populated) return "A materialized view that is not populated: REFRESH it first.";
  return undefined;
}

/** A view reads with its owner's privileges, which only running it puts to the test. */
async function whyViewFails(client: pg.Client, view: Relation): Promise<string | undefined> {
  if (view.kind !== "v") return undefined;
  try {
    await client.query(`
      SET TRANSACTION READ ONLY;
      SET LOCAL statement_timeout = '1s';
      SELECT FROM ${quoteName(view.schema)}.${quoteName(view.name)} LIMIT 0`);
    return undefined;
  } catch (error) {
    return errorCode(error) === INSUFFICIENT_PRIVILEGE
      ? "The view cannot be read: a privilege on something that it uses is missing."
      : undefined;
  }
}

function sourceColumn(
  relation: Relation,
  column: NativeColumn,
  derivations: Derivations,
): SourceColumn {
  const { storage, unit } = typeMapping(column);
  const labels = column.labels.length > 0 ? `One of: ${column.labels.join(", ")}.` : undefined;
  const description = [relation.comments?.[column.number], labels].filter(Boolean).join(" ");
  return {
    name: column.name,
    type: storage,
    nullable: !column.notNull,
    primaryKey: relation.indexes.some((key) => key.primary && key.columns.includes(column.number)),
    description: description || undefined,
    unit,
    references: relation.references?.[column.number],
    ...derivations.ofColumn(relation.oid, column.number),
    unusable: column.readable ? undefined : "The database role lacks the SELECT privilege on it.",
  };
}

function uniqueKeys({ indexes, columns, hasHeirs }: Relation): string[][] {
  if (hasHeirs) return [];
  const nameOf = (number: number) => columns.find((column) => column.number === number)?.name ?? [];
  return indexes
    .filter((index) => index.unique && !index.columns.includes(0))
    .map((index) => index.columns.flatMap(nameOf));
}
