import type pg from "pg";
import type { Dependency } from "../../src/catalog/source-schema.ts";
import { FIRST_USER_OID, IS_SOURCE_RELATION } from "./column-catalog.ts";

/** What views and generated columns read. Undefined for anything that is not derived. */
export interface Derivations {
  ofView(relation: number): Derivation<Dependency> | undefined;
  ofColumn(relation: number, column: number): Derivation<string> | undefined;
}

interface Derivation<Read> {
  readonly reads: readonly Read[] | "untraceable";
  readonly callsRoutines: boolean;
}

/**
 * The numbers in one field of a stored parse tree. `pg_depend` alone is not enough: it records
 * nothing for built-in tables and functions, nor that a whole row is read.
 */
const numbersIn = (tree: string, field: string) =>
  `ARRAY(SELECT m[1]::oid FROM regexp_matches(${tree}::text, ' :${field} ([0-9]+)', 'g') m)`;

const calls = (tree: string, condition: string) => `EXISTS (
  SELECT FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
  WHERE p.oid = ANY (${numbersIn(tree, "(?:funcid|opfuncid|aggfnoid|winfnoid)")}) AND (${condition})
)`;

/** A function that might read more than its arguments: a user's, or an extension's unless it is immutable C. */
const IS_ROUTINE = `p.oid >= ${FIRST_USER_OID}
  AND NOT (p.provolatile = 'i' AND p.prokind = 'f' AND l.lanname IN ('c', 'internal'))`;

/**
 * A function that may reach what can never be published: a built-in one that runs queries or reads
 * files, settings or the server's state, or any routine in a database that holds a state store.
 */
const IS_UNTRACEABLE = `CASE WHEN p.oid >= ${FIRST_USER_OID}
  THEN ${IS_ROUTINE} AND EXISTS (SELECT FROM pg_namespace WHERE nspname = 'weir')
  ELSE p.proname ~ '^_?pg_(?!typeof|size_pretty|column_size|sleep)|_to_xml|^current_setting$'
    OR p.provolatile = 'v' AND p.proname !~ '^(random|clock_timestamp|gen_random_uuid|pg_sleep)'
END`;

const VIEWS = `
  SELECT r.ev_class AS oid,
    ${calls("r.ev_action", IS_ROUTINE)} AS "callsRoutines",
    ${calls("r.ev_action", IS_UNTRACEABLE)} OR EXISTS (
      SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.oid = ANY (${numbersIn("r.ev_action", "relid")}) AND NOT (${IS_SOURCE_RELATION})
    ) AS untraceable,
    0 = ANY (${numbersIn("r.ev_action", "varattno")}) AS "wholeRow",
    ARRAY(
      SELECT json_build_object(
        'table', json_build_object('schema', n.nspname, 'name', c.relname),
        'column', a.attname)
      FROM pg_depend d
      JOIN pg_class c ON c.oid = d.refobjid
      JOIN pg_namespace n ON n.oid = c.relnamespace
      LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = d.refobjsubid AND a.attnum > 0
      WHERE d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
        AND d.refclassid = 'pg_class'::regclass AND c.oid <> r.ev_class AND c.relkind <> 'c'
      ORDER BY n.nspname, c.relname, a.attnum
    ) AS reads
  FROM pg_rewrite r
  WHERE r.ev_type = '1' AND r.ev_class >= ${FIRST_USER_OID}`;

const GENERATED_COLUMNS = `
  SELECT d.adrelid AS oid, d.adnum AS number,
    ${calls("d.adbin", IS_ROUTINE)} AS "callsRoutines",
    ${calls("d.adbin", IS_UNTRACEABLE)} AS untraceable,
    ARRAY(
      SELECT attname::text FROM pg_attribute
      WHERE attrelid = d.adrelid AND attnum::oid = ANY (${numbersIn("d.adbin", "varattno")})
      ORDER BY attnum
    ) AS reads
  FROM pg_attrdef d
  JOIN pg_attribute a ON a.attrelid = d.adrelid AND a.attnum = d.adnum
  WHERE a.attgenerated <> ''`;

interface Derived<Read> {
  readonly oid: number;
  readonly untraceable: boolean;
  readonly callsRoutines: boolean;
  readonly reads: readonly Read[];
}

/** Traces every view, materialized view and generated column of the database. */
export async function readDerivations(client: pg.Client): Promise<Derivations> {
  const views = await client.query<Derived<Dependency> & { wholeRow: boolean }>(VIEWS);
  const columns = await client.query<Derived<string> & { number: number }>(GENERATED_COLUMNS);
  const viewOf = new Map(views.rows.map((view) => [view.oid, view]));
  const columnOf = new Map(columns.rows.map((row) => [`${row.oid}.${row.number}`, row]));
  return {
    ofView(relation) {
      const view = viewOf.get(relation);
      if (!view?.wholeRow) return view && derivationOf(view);
      // The tree does not say plainly whose row it is, so it may be any column of any of them.
      return derivationOf({ ...view, reads: view.reads.map(({ table }) => ({ table })) });
    },
    ofColumn(relation, number) {
      const column = columnOf.get(`${relation}.${number}`);
      return column && derivationOf(column);
    },
  };
}

function derivationOf<Read>({
  untraceable,
  reads,
  callsRoutines,
}: Derived<Read>): Derivation<Read> {
  return { reads: untraceable ? "untraceable" : reads, callsRoutines };
}
