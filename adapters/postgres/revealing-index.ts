import type { CatalogTable } from "../../src/catalog/catalog.ts";
import { textLiteral } from "./text-literal.ts";

/**
 * SQL for whether an index could hand over the rows of the relation `c` ranked by something that
 * `table` does not publish: a scan of `(department, salary)` for one department does.
 *
 * It follows partitions, inheritance children and views down to the tables that have the indexes.
 * What a view reads counts as published only if the whole view is. Under such a view, a plain index
 * on one column is harmless: it is scanned only if the view reads that column.
 */
export function hasRevealingIndex(table: CatalogTable): string {
  const published = `ARRAY[${table.columns.map(({ sourceName }) => textLiteral(sourceName)).join()}]::name[]`;
  const isWholeView = `(c.relkind = 'v' AND ${published} @> ARRAY(
    SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0))`;
  return `EXISTS (
    WITH RECURSIVE visible (relation, name) AS (
      SELECT c.oid, unnest(${published})
      UNION
      SELECT below.* FROM visible, LATERAL (
        SELECT inhrelid, visible.name FROM pg_inherits WHERE inhparent = visible.relation
        UNION ALL
        SELECT d.refobjid, CASE WHEN ${isWholeView} THEN a.attname END
        FROM pg_rewrite r
        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
        LEFT JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
        WHERE c.relkind = 'v' AND r.ev_class = visible.relation
          AND d.refclassid = 'pg_class'::regclass
      ) below
    )
    SELECT FROM pg_index i
    CROSS JOIN unnest((i.indkey::int2[])[0:i.indnkeyatts - 1]) AS key (number)
    LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = key.number
    WHERE i.indrelid IN (SELECT relation FROM visible)
      AND NOT EXISTS (SELECT FROM visible WHERE relation = i.indrelid AND name = a.attname)
      AND NOT (${isWholeView} AND i.indnatts = 1 AND i.indpred IS NULL AND i.indexprs IS NULL)
  )`;
}
