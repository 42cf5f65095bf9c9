/** A column as the system catalogs describe it, with any domain resolved to its base type. */
export interface NativeColumn {
  readonly name: string;
  readonly number: number;
  /** The name of a built-in type, or `citext`, `enum`, `array` or `other`. */
  readonly type: string;
  readonly modifier: number;
  /** The declared type, as SQL spells it. */
  readonly declared: string;
  readonly isDomain: boolean;
  /** The schema of the base type, if the role may name things in it. */
  readonly typeSchema: string | null;
  /** An enum's labels, in order. */
  readonly labels: readonly string[];
  /** Whether its text form can change while its rows do not, as a composite's or a `regclass`'s. */
  readonly indirect: boolean;
  /** Not so under a `NOT VALID` constraint, which older rows need not meet. */
  readonly notNull: boolean;
  readonly readable: boolean;
  /** Whether its collation calls two strings equal only if their bytes are. */
  readonly deterministic: boolean;
  /** Whether its collation orders strings by their bytes. */
  readonly bytewise: boolean;
}

/** A valid index without a predicate. */
export interface NativeIndex {
  /** The numbers of its key columns, with 0 for an expression. */
  readonly columns: readonly number[];
  readonly unique: boolean;
  readonly primary: boolean;
  readonly method: string;
}

/** Tables, partitioned tables, views, materialized views and foreign tables. */
export type RelationKind = "r" | "p" | "v" | "m" | "f";

/** Objects below this number come with PostgreSQL. */
export const FIRST_USER_OID = 16_384;

/** Whether the relation `c` in the schema `n` may be offered: no system's, and not Weir's own. */
export const IS_SOURCE_RELATION = `
  c.relkind IN ('r', 'p', 'v', 'm', 'f')
  AND n.nspname NOT IN ('information_schema', 'weir')
  AND NOT starts_with(n.nspname, 'pg_')`;

/** The {@link NativeColumn}s of the relation `c` in the schema `n`, as JSON. */
export const COLUMNS_JSON = `(
  SELECT coalesce(json_agg(json_build_object(
    'name', a.attname,
    'number', a.attnum,
    'type', CASE
      WHEN t.typtype = 'e' THEN 'enum'
      WHEN t.typelem <> 0 AND t.typlen = -1 THEN 'array'
      WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN t.typname
      WHEN t.typname = 'citext' AND t.typtype = 'b' THEN 'citext'
      ELSE 'other' END,
    'modifier', base.modifier,
    'declared', format_type(a.atttypid, a.atttypmod),
    'isDomain', t.oid <> a.atttypid,
    'typeSchema', (
      SELECT nspname FROM pg_namespace
      WHERE oid = t.typnamespace AND has_schema_privilege(oid, 'USAGE')),
    'labels', ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder),
    'indirect', (
      SELECT typtype IN ('c', 'd') OR typname ~ '^(reg[a-z]+|aclitem)$' FROM pg_type
      WHERE oid = CASE t.typelem WHEN 0 THEN t.oid ELSE t.typelem END),
    'notNull', a.attnotnull AND NOT EXISTS (
      SELECT FROM pg_constraint
      WHERE conrelid = c.oid AND contype = 'n' AND conkey = ARRAY[a.attnum] AND NOT convalidated),
    'readable', has_schema_privilege(n.oid, 'USAGE')
      AND has_column_privilege(c.oid, a.attnum, 'SELECT'),
    'deterministic', coalesce(k.collisdeterministic, true),
    'bytewise', CASE k.collprovider
      WHEN 'd' THEN (
        SELECT datcollate IN ('C', 'POSIX') AND coalesce(to_json(d) ->> 'datlocprovider', 'c') = 'c'
        FROM pg_database d WHERE datname = current_database())
      WHEN 'c' THEN k.collcollate IN ('C', 'POSIX')
      ELSE false END
  ) ORDER BY a.attnum), '[]')
  FROM pg_attribute a
  CROSS JOIN LATERAL (
    WITH RECURSIVE chain (type, modifier, depth) AS (
      SELECT a.atttypid, a.atttypmod, 0
      UNION ALL
      SELECT d.typbasetype, d.typtypmod, depth + 1
      FROM chain JOIN pg_type d ON d.oid = chain.type AND d.typtype = 'd'
    )
    SELECT type, modifier FROM chain ORDER BY depth DESC LIMIT 1
  ) base
  JOIN pg_type t ON t.oid = base.type
  LEFT JOIN pg_collation k ON k.oid = a.attcollation
  WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
)`;

/** The {@link NativeIndex}es of the relation `c`, as JSON, the primary key first. */
export const INDEXES_JSON = `(
  SELECT coalesce(json_agg(json_build_object(
    'columns', (i.indkey::int2[])[0:i.indnkeyatts - 1],
    'unique', i.indisunique,
    'primary', i.indisprimary,
    'method', (
      SELECT amname FROM pg_class x JOIN pg_am m ON m.oid = x.relam WHERE x.oid = i.indexrelid)
  ) ORDER BY i.indisprimary DESC, i.indexrelid), '[]')
  FROM pg_index i
  WHERE i.indrelid = c.oid AND i.indisvalid AND i.indpred IS NULL
)`;

/** Whether `c` also shows the rows of inheritance children, over which no key is unique. */
export const HAS_HEIRS = `(
  c.relkind <> 'p' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
)`;
