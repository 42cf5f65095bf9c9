import type { Catalog } from "../catalog/catalog.ts";
import type {
  DatasetConfig,
  DimensionConfig,
  FieldType,
  MeasureConfig,
} from "../config/datasets.ts";
import type { Path } from "../errors.ts";
import type { Dataset, Dimension, Field, Location, Measure } from "./dataset.ts";
import { Misfit } from "./misfit.ts";
import { type Relations, resolveRelations } from "./resolve-relations.ts";
import { isEpochUnit, namedTimeUnit, TIME_UNITS, timeUnitOf } from "./time-unit.ts";

const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_ -]{0,63}$/u;

/** Checks a dataset against the catalog. Throws `Misfit`, with a path inside the dataset. */
export function resolveDataset(name: string, config: DatasetConfig, catalog: Catalog): Dataset {
  checkName(name, []);
  for (const section of ["joins", "dimensions", "measures"] as const) {
    for (const key of Object.keys(config[section] ?? {})) checkName(key, [section, key]);
  }
  const relations = resolveRelations(config, catalog);
  const dimensions = Object.entries(config.dimensions ?? {}).map(([key, dimension]) =>
    resolveDimension(key, dimension, relations),
  );
  const fields = new Map<string, Field>(dimensions.map((field) => [field.name, field]));
  for (const [key, measure] of Object.entries(config.measures ?? {})) {
    if (fields.has(key)) throw new Misfit(["measures", key], `${key} is already a dimension.`);
    fields.set(key, resolveMeasure(key, measure, relations, dimensions));
  }
  if (fields.size === 0) throw new Misfit([], "A dataset needs a dimension or a measure.");
  const { description, profile = "interactive" } = config;
  return { name, description, profile, relations: relations.all, fields };
}

export function checkName(name: string, at: Path): void {
  if (NAME.test(name)) return;
  throw new Misfit(at, "A name is up to 64 letters, digits, underscores, hyphens and spaces.");
}

function resolveDimension(name: string, config: DimensionConfig, relations: Relations): Dimension {
  const at = ["dimensions", name];
  const location = relations.locate(config.column, [...at, "column"]);
  return {
    kind: "dimension",
    name,
    location,
    content: config.content ?? false,
    ...reading(config, config.type, location, at),
  };
}

function resolveMeasure(
  name: string,
  config: MeasureConfig,
  relations: Relations,
  dimensions: readonly Dimension[],
): Measure {
  const at = ["measures", name];
  const { aggregate, column, round: places } = config;
  if (column === undefined && aggregate !== "count") {
    throw new Misfit(at, `A measure that takes the ${aggregate} needs a column.`);
  }
  const location = column === undefined ? undefined : relations.locate(column, [...at, "column"]);
  const twins = dimensions.filter(
    (each) =>
      each.location.relation === location?.relation && each.location.column === location.column,
  );
  const isCount = aggregate === "count" || aggregate === "count_distinct";
  const picksValue = aggregate === "min" || aggregate === "max";
  const time = picksValue ? twins.find((each) => each.timeUnit) : undefined;
  const type = location && !isCount ? measureType(config, location, twins) : "integer";
  if (places !== undefined && type !== "real") {
    throw new Misfit([...at, "round"], "Only a measure with a fraction can be rounded.");
  }
  if (isCount && config.divide_by !== undefined) {
    throw new Misfit([...at, "divide_by"], "A count cannot be divided.");
  }
  return {
    kind: "measure",
    name,
    aggregate,
    location,
    places,
    // The greatest prompt is a prompt: only a count keeps a content column's values to itself.
    content: config.content ?? (!isCount && twins.some((each) => each.content)),
    ...reading({ ...config, unit: config.unit ?? time?.timeUnit }, type, location, at),
  };
}

function measureType(
  { aggregate, unit, divide_by }: MeasureConfig,
  { column }: Location,
  twins: readonly Dimension[],
): FieldType {
  const numeric = column.type === "INTEGER" ? "integer" : "real";
  if (aggregate === "avg" || divide_by !== undefined) return "real";
  if (aggregate === "sum") return numeric;
  if (namedTimeUnit(unit ?? column.unit) || twins.some((each) => each.timeUnit)) return "timestamp";
  if (column.type === "INTEGER" || column.type === "REAL") return numeric;
  return twins[0]?.type ?? "text";
}

/** What turns a column's stored value into a field's. */
function reading(
  config: Pick<MeasureConfig, "description" | "unit" | "divide_by">,
  type: FieldType,
  location: Location | undefined,
  at: Path,
) {
  const { description, unit, divide_by } = config;
  if (divide_by !== undefined && type !== "real") {
    throw new Misfit([...at, "divide_by"], "A field that is divided has the type real.");
  }
  const read = { description, type, divisor: BigInt(divide_by ?? 1) };
  if (type !== "timestamp" || !location) return { ...read, unit, timeUnit: undefined };
  const timeUnit = timeUnitOf(location.column, unit);
  const { name, type: stored, unit: ownUnit } = location.column;
  const unitAt = unit === undefined ? at : [...at, "unit"];
  if (!timeUnit) {
    throw new Misfit(
      unitAt,
      `Say how ${name} holds time, with a unit of ${TIME_UNITS.join(", ")}.`,
    );
  }
  // Read in the wrong kind of unit, every time would be NULL or wrong, and no error would say so.
  const known = namedTimeUnit(ownUnit);
  if (known && isEpochUnit(known) !== isEpochUnit(timeUnit)) {
    throw new Misfit(unitAt, `The catalog says that ${name} holds ${known}. Leave this unit out.`);
  }
  if (stored === "INTEGER" && !isEpochUnit(timeUnit)) {
    throw new Misfit(unitAt, `${timeUnit} is a unit of text, and ${name} holds integers.`);
  }
  return { ...read, unit: undefined, timeUnit };
}
