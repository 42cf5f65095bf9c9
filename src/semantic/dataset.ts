import type { CatalogColumn, CatalogTable } from "../catalog/catalog.ts";
import type { Aggregate, FieldType } from "../config/datasets.ts";
import type { Profile } from "../config/limits.ts";
import type { TimeUnit } from "./time-unit.ts";

/** One use of a published table in a dataset: its own table, or a joined one. */
export interface Relation {
  readonly table: CatalogTable;
  /** Its name in compiled SQL. */
  readonly alias: string;
  /** Absent for the dataset's own table. */
  readonly join?: Join;
}

/** Each row of `from.relation` has at most one row whose `key` equals its `from.column`. */
export interface Join {
  readonly from: Location;
  readonly key: CatalogColumn;
}

export interface Location {
  readonly relation: Relation;
  readonly column: CatalogColumn;
}

interface FieldBase {
  readonly name: string;
  readonly description: string | undefined;
  readonly type: FieldType;
  /** A label for readers, such as USD. */
  readonly unit: string | undefined;
  /** How the column holds time. Set exactly when `type` is `timestamp`. */
  readonly timeUnit: TimeUnit | undefined;
  /** What the stored number is divided by. */
  readonly divisor: bigint;
  readonly content: boolean;
}

export interface Dimension extends FieldBase {
  readonly kind: "dimension";
  readonly location: Location;
}

export interface Measure extends FieldBase {
  readonly kind: "measure";
  readonly aggregate: Aggregate;
  /** Absent for a count of rows. */
  readonly location: Location | undefined;
  /** The decimal places that it is rounded to. */
  readonly places: number | undefined;
}

export type Field = Dimension | Measure;

/** A dataset of the config, with every name resolved against the catalog. */
export interface Dataset {
  readonly name: string;
  readonly description: string | undefined;
  readonly profile: Profile;
  /** The dataset's own table, and then each joined one after the one that it is joined from. */
  readonly relations: readonly Relation[];
  readonly fields: ReadonlyMap<string, Field>;
}

/** A relation and those that lead to it, ending with the dataset's own table. */
export function lineage(relation: Relation): Relation[] {
  return relation.join ? [relation, ...lineage(relation.join.from.relation)] : [relation];
}
