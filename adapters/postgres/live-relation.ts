import type { CatalogTable } from "../../src/catalog/catalog.ts";
import { DEFAULT_SCHEMA } from "../../src/catalog/source-label.ts";
import type { LiveColumn, LiveTable } from "../../src/snapshot/source-reader.ts";
import { quoteName } from "../../src/values/text.ts";
import {
  COLUMNS_JSON,
  FIRST_USER_OID,
  HAS_HEIRS,
  INDEXES_JSON,
  IS_SOURCE_RELATION,
  type NativeColumn,
  type NativeIndex,
  type RelationKind,
} from "./column-catalog.ts";
import { hasRevealingIndex } from "./revealing-index.ts";
import { textLiteral } from "./text-literal.ts";
import { type MappedColumn, typeMapping } from "./type-mapping.ts";

/** A published table's relation, for as long as its catalog entries stay at `version`. */
export interface LiveRelation {
  /** Its quoted and qualified name. */
  readonly sql: string;
  readonly kind: RelationKind;
  readonly version: string;
  /** Whether the role may read it as a whole, which locks and system columns need. */
  readonly whollyReadable: boolean;
  /** Whether an index scan could order its rows by something that is not published. */
  readonly hasRevealingIndex: boolean;
  /** The readable columns, by their published names. */
  readonly columns: ReadonlyMap<string, MappedColumn>;
  readonly live: LiveTable;
}

/** What each read finds out afresh about a relation. */
export interface RelationState {
  readonly version: string;
  readonly estimatedRows: number | null;
  /** Whether its storage was replaced after the read's snapshot, which then sees the wrong rows. */
  readonly replaced: boolean;
}

interface Description {
  readonly kind: RelationKind;
  readonly version: string;
  readonly whollyReadable: boolean;
  readonly hasRevealingIndex: boolean;
  readonly stored: boolean;
  readonly hasHeirs: boolean;
  readonly columns: readonly NativeColumn[];
  readonly indexes: readonly NativeIndex[];
}

/** The relation `c` with all of its partitions and inheritance children, as `m`. */
const MEMBERS = `pg_class m WHERE m.oid = ANY (
  CASE WHEN c.relhassubclass THEN ARRAY(
    WITH RECURSIVE member (oid) AS (
      SELECT c.oid UNION SELECT inhrelid FROM pg_inherits JOIN member ON inhparent = member.oid
    )
    SELECT oid FROM member
  ) ELSE ARRAY[c.oid] END
)`;

/**
 * Changes with any catalog row behind a {@link Description}, since a new row has a new `xmin`, and
 * with the role's privileges. `TRUNCATE`, a rewrite and `REFRESH` all change `pg_class` too.
 * A view may rest on any other, and on any table's indexes.
 */
const VERSION = `md5(concat_ws(' ',
  has_schema_privilege(n.oid, 'USAGE'),
  has_table_privilege(c.oid, 'SELECT'),
  ARRAY(
    SELECT (m.oid, m.xmin, ARRAY(SELECT xmin FROM pg_index WHERE indrelid = m.oid))
    FROM ${MEMBERS} ORDER BY m.oid
  ),
  CASE c.relkind WHEN 'v' THEN ARRAY(
    SELECT xmin FROM pg_index UNION ALL SELECT xmin FROM pg_rewrite UNION ALL SELECT xmin FROM pg_inherits
  ) END,
  ARRAY(
    SELECT (
      a.xmin,
      has_column_privilege(c.oid, a.attnum, 'SELECT'),
      CASE WHEN a.atttypid >= ${FIRST_USER_OID} THEN ARRAY(SELECT xmin FROM pg_enum WHERE enumtypid = a.atttypid) END
    )
    FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0
  )
))`;

/** The planner's own estimate: the last known density, or else a guess, times the present size. */
const ESTIMATED_ROWS = `
  CASE WHEN m.relpages > 0 AND m.reltuples > 0 THEN m.reltuples / m.relpages
    ELSE 8192 / (28 + 8 * m.relnatts) END
  * pg_relation_size(m.oid) / current_setting('block_size')::int`;

const relationNamed = (schema: string, name: string) => `
  pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname = ${schema} AND c.relname = ${name} AND ${IS_SOURCE_RELATION}`;

/** A table's schema and name, as literals. */
export function nameLiterals(table: CatalogTable): [schema: string, name: string] {
  return [textLiteral(table.sourceSchema ?? DEFAULT_SCHEMA), textLiteral(table.sourceName)];
}

/** A query for one value: a relation's {@link RelationState} as JSON, or NULL if there is none. */
export function stateQuery(schema: string, name: string): string {
  return `SELECT (
    SELECT (
      SELECT json_build_object(
        'version', ${VERSION},
        'estimatedRows', CASE WHEN c.relkind NOT IN ('v', 'f') THEN round(sum(${ESTIMATED_ROWS})) END,
        'replaced', bool_or(m.relfilenode <> pg_relation_filenode(m.oid)) IS TRUE)
      FROM ${MEMBERS}
    )
    FROM ${relationNamed(schema, name)}
  )`;
}

/** A query for one value: what {@link liveRelation} takes, or NULL if there is no such relation. */
export function descriptionQuery(table: CatalogTable): string {
  // Unlogged tables are emptied by a crash, with no transaction to show for it.
  return `SELECT (
    SELECT json_build_object(
      'kind', c.relkind,
      'version', ${VERSION},
      'whollyReadable', has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'),
      'stored', NOT c.relrowsecurity
        AND (SELECT bool_and(m.relkind IN ('r', 'p', 'm') AND m.relpersistence = 'p') FROM ${MEMBERS}),
      'hasRevealingIndex', ${hasRevealingIndex(table)},
      'hasHeirs', ${HAS_HEIRS},
      'columns', ${COLUMNS_JSON},
      'indexes', ${INDEXES_JSON})
    FROM ${relationNamed(...nameLiterals(table))}
  )`;
}

/** Joins the answer of {@link descriptionQuery} with what the catalog publishes. */
export function liveRelation(table: CatalogTable, json: string): LiveRelation {
  const description: Description = JSON.parse(json);
  const natives = new Map(description.columns.map((native) => [native.name, native]));
  const columns = new Map<string, MappedColumn>();
  for (const { name, sourceName, type } of table.columns) {
    const native = natives.get(sourceName);
    if (!native?.readable) continue;
    const indexed = description.indexes.some((index) => index.columns[0] === native.number);
    const mapping = typeMapping(native, type);
    columns.set(name, { sql: quoteName(sourceName), native, mapping, indexed });
  }
  const sql = `${quoteName(table.sourceSchema ?? DEFAULT_SCHEMA)}.${quoteName(table.sourceName)}`;
  return { ...description, sql, columns, live: liveTable(description, columns) };
}

function liveTable(description: Description, mapped: LiveRelation["columns"]): LiveTable {
  const entries = [...mapped];
  const byNumber = new Map(
    entries.map(([name, column]) => [column.native.number, { name, column }]),
  );
  const leadingNames = ([first = 0, ...rest]: readonly number[]): string[] => {
    const found = byNumber.get(first);
    return found ? [found.name, ...leadingNames(rest)] : [];
  };
  const integerKey = description.indexes
    .filter(({ unique, columns }) => unique && columns.length === 1 && !description.hasHeirs)
    .flatMap(({ columns: [number = 0] }) => byNumber.get(number) ?? [])
    .find(({ column }) => column.native.notNull && column.mapping.format.startsWith("int"));
  return {
    columns: new Map(entries.map(([name, column]) => [name, liveColumn(column)])),
    integerKey: integerKey?.name,
    indexes: description.indexes
      .filter(({ method }) => method === "btree")
      .map(({ columns }) => leadingNames(columns))
      .filter((names) => names.length > 0),
    retainable: description.stored && !entries.some(([, { native }]) => native.indirect),
  };
}

function liveColumn({ mapping: { storage, nocase, nativeKind } }: MappedColumn): LiveColumn {
  return { affinity: storage, collation: nocase ? "NOCASE" : "BINARY", nativeKind };
}
