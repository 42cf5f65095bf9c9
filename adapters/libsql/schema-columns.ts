import type { SourceColumn } from "../../src/catalog/source-schema.ts";
import { foldName } from "../../src/values/text.ts";
import { type SchemaFile, textOf } from "./schema-file.ts";
import { columnSyntax, whyNotEvaluated } from "./schema-syntax.ts";
import { assumedType, declaredType, sampledType } from "./schema-types.ts";

/** A row of `sqlite_schema`. */
export interface SchemaObject {
  readonly name: string;
  readonly kind: "table" | "view" | "virtual";
  readonly sql: string;
}

/** The values of `table_xinfo.hidden` for a generated column. */
const COMPUTED_ON_READ = 2;
const COMPUTED_ON_WRITE = 3;

export function whyUnspeakable(name: string): string | undefined {
  return name.includes("\uFFFD") ? "Its name is not valid UTF-8." : undefined;
}

/** The columns of a table or view that is known to compile. */
export function readColumns(file: SchemaFile, object: SchemaObject): SourceColumn[] {
  const listed = file
    .rows(
      `SELECT CAST(name AS BLOB), CAST(type AS BLOB), "notnull", pk, hidden
       FROM pragma_table_xinfo(?, 'src') ORDER BY cid`,
      object.name,
    )
    .map(([name, declared, notNull, keyPosition, hidden]) => ({
      name: textOf(name),
      declared: textOf(declared),
      notNull: Boolean(notNull),
      primaryKey: Boolean(keyPosition),
      hidden,
    }));
  const syntax = columnSyntax(object.sql);
  // Any other primary key has an index, and may hold NULL unless it is declared not to.
  const isRowidKey =
    file.rows("SELECT 1 FROM pragma_index_list(?, 'src') WHERE origin = 'pk'", object.name)
      .length === 0;

  function origin(name: string, hidden: unknown): Pick<SourceColumn, "reads" | "unusable"> {
    if (hidden !== COMPUTED_ON_READ && hidden !== COMPUTED_ON_WRITE) return {};
    const mentions = syntax.get(foldName(name))?.generated;
    if (!mentions) return { reads: "untraceable" };
    return {
      reads: listed.map((c) => c.name).filter((other) => mentions.columns.has(foldName(other))),
      unusable: hidden === COMPUTED_ON_READ ? whyNotEvaluated(mentions) : undefined,
    };
  }

  return listed.map(({ name, declared, notNull, primaryKey, hidden }) => {
    const { reads, unusable = whyUnspeakable(name) } = origin(name, hidden);
    // Only stored values are sampled: computing others could take any time, or fail.
    const isStored = object.kind === "table" && hidden !== COMPUTED_ON_READ && !unusable;
    const type =
      declaredType(declared) ??
      (isStored ? sampledType(file, object.name, name) : undefined) ??
      assumedType(declared);
    const nullable = !notNull && !(primaryKey && isRowidKey);
    const description = syntax.get(foldName(name))?.comment;
    return { name, ...type, nullable, primaryKey, description, reads, unusable };
  });
}
