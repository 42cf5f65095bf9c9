import type { Catalog, CatalogColumn, CatalogTable } from "../catalog/catalog.ts";
import type { DatasetConfig } from "../config/datasets.ts";
import type { Path } from "../errors.ts";
import { didYouMean } from "../values/nearest-name.ts";
import { foldName } from "../values/text.ts";
import type { Location, Relation } from "./dataset.ts";
import { Misfit } from "./misfit.ts";

/** SQLite joins at most 64 tables. */
const MAX_JOINS = 32;

export interface Relations {
  readonly all: readonly Relation[];
  /** Resolves `column` or `join.column`. */
  locate(reference: string, at: Path): Location;
}

/** Resolves a dataset's table and its joins, which may be written in any order. */
export function resolveRelations(config: DatasetConfig, catalog: Catalog): Relations {
  const joins = new Map(Object.entries(config.joins ?? {}));
  if (joins.size > MAX_JOINS) {
    throw new Misfit(["joins"], `A dataset has at most ${MAX_JOINS} joins.`);
  }
  const own: Relation = { table: findTable(catalog, config.table, ["table"]), alias: "t0" };
  const resolved = new Map<string, Relation>();
  const entered = new Set<string>();

  function joined(name: string, usedAt: Path): Relation {
    const known = resolved.get(name);
    if (known) return known;
    const join = joins.get(name);
    if (!join) throw missing(usedAt, `The dataset has no join ${name}.`, name, joins.keys());
    if (entered.has(name)) throw new Misfit(usedAt, `The join ${name} depends on itself.`);
    entered.add(name);
    const at = ["joins", name];
    const table = findTable(catalog, join.table, [...at, "table"]);
    const from = locate(join.column, [...at, "column"]);
    const key = findColumn(table, join.references, [...at, "references"]);
    if (!key.unique) {
      throw new Misfit(
        [...at, "references"],
        `${table.name}.${key.name} is not unique, so the join could count a row twice. Reference the table's primary key, or a column with unique: true.`,
      );
    }
    const relation = { table, alias: `t${resolved.size + 1}`, join: { from, key } };
    resolved.set(name, relation);
    return relation;
  }

  function locate(reference: string, at: Path): Location {
    const dot = reference.indexOf(".");
    const isOwn = dot < 0 || columnNamed(own.table, reference) !== undefined;
    const relation = isOwn ? own : joined(reference.slice(0, dot), at);
    const name = isOwn ? reference : reference.slice(dot + 1);
    return { relation, column: findColumn(relation.table, name, at) };
  }

  for (const name of joins.keys()) joined(name, ["joins", name]);
  return { all: [own, ...resolved.values()], locate };
}

function findTable(catalog: Catalog, name: string, at: Path): CatalogTable {
  const table = catalog.table(name);
  if (table?.store === "source") return table;
  const names = catalog.tables.filter(({ store }) => store === "source").map((each) => each.name);
  throw missing(at, `${name} is not a published table of the source.`, name, names);
}

function findColumn(table: CatalogTable, name: string, at: Path): CatalogColumn {
  const column = columnNamed(table, name);
  if (column) return column;
  const names = table.columns.map((each) => each.name);
  throw missing(at, `${name} is not a published column of ${table.name}.`, name, names);
}

function columnNamed(table: CatalogTable, name: string): CatalogColumn | undefined {
  return table.columns.find((column) => foldName(column.name) === foldName(name));
}

function missing(at: Path, message: string, name: string, names: Iterable<string>): Misfit {
  const suggestion = didYouMean(name, names);
  return new Misfit(at, suggestion ? `${message} ${suggestion}` : message);
}
