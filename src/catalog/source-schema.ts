import type { StorageClass } from "./catalog.ts";

/** Names a table or view of the source. `schema` is set on PostgreSQL only. */
export interface SourceName {
  readonly schema?: string | undefined;
  readonly name: string;
}

/** Something that a view or another derived table reads. */
export interface Dependency {
  readonly table: SourceName;
  /** Absent: any or all of them. Null: none, as when rows are only counted. */
  readonly column?: string | null | undefined;
}

export interface SourceColumn {
  readonly name: string;
  /** The storage class that its values have in a snapshot. */
  readonly type: StorageClass;
  /** Set where the declared type does not settle `type`, so that a difference is not drift. */
  readonly typeIsGuess?: boolean | undefined;
  readonly nullable: boolean;
  readonly primaryKey: boolean;
  readonly description?: string | undefined;
  readonly unit?: string | undefined;
  readonly references?: { readonly table: SourceName; readonly column: string } | undefined;
  /** For a generated column, the columns of its own table that it reads. */
  readonly reads?: readonly string[] | "untraceable" | undefined;
  /** See {@link SourceTable.callsRoutines}. */
  readonly callsRoutines?: boolean | undefined;
  /** Why it can never be published, such as a missing privilege. */
  readonly unusable?: string | undefined;
}

/** A table or view, as an adapter's schema reader describes it. It holds no stored value. */
export interface SourceTable extends SourceName {
  readonly description?: string | undefined;
  readonly columns: readonly SourceColumn[];
  /** Sets of columns that the source keeps unique, the primary key among them. */
  readonly uniqueKeys: readonly (readonly string[])[];
  /** For a view or anything else derived, what it reads directly. */
  readonly reads?: readonly Dependency[] | "untraceable" | undefined;
  /** Whether it calls a user's function, which may read any table besides those in `reads`. */
  readonly callsRoutines?: boolean | undefined;
  /** Why it is never drafted as published: a shadow table, a partition, a broken view. */
  readonly unusable?: string | undefined;
}

export function isKeptUnique({ uniqueKeys }: SourceTable, column: string): boolean {
  return uniqueKeys.some((key) => key.length === 1 && key[0] === column);
}
