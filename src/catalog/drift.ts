import { isUnique, type Review, type TableConfig } from "../config/tables.ts";
import { foldName } from "../values/text.ts";
import { withholdSecrets } from "./secret-guess.ts";
import { closeSideDoors } from "./side-doors.ts";
import { DEFAULT_SCHEMA, isPrivateSchema, sourceLabel, sourceNameOf } from "./source-label.ts";
import {
  isKeptUnique,
  type SourceColumn,
  type SourceName,
  type SourceTable,
} from "./source-schema.ts";
import { Withheld } from "./withheld.ts";

/** One difference between `weir.yaml` and the source. */
export interface Drift {
  /** `new` is in neither `tables` nor `exclude`; `unsafe` is published, and would not be drafted. */
  readonly kind: "new" | "missing" | "changed" | "unsafe";
  /** Its key in `weir.yaml`, under `tables` or `exclude`. */
  readonly table: string;
  readonly column?: string;
  readonly message: string;
}

interface Match {
  readonly name: string;
  readonly table: TableConfig;
  readonly source: SourceTable | undefined;
}

const UNREVIEWED = "Not reviewed yet.";
const GONE = "It is no longer in the source, so queries that need it fail.";

/** Compares what was reviewed with the source as it is now. */
export function findDrift(review: Review, all: readonly SourceTable[]): Drift[] {
  const schema = all.filter((table) => !isPrivateSchema(table.schema));
  // SQLite, whose tables have no schema, ignores the case of names. PostgreSQL does not.
  const isSqlite = schema.every((table) => table.schema === undefined);
  const same = (name: string) => (isSqlite ? foldName(name) : name);
  const keyOf = ({ schema = DEFAULT_SCHEMA, name }: SourceName) => `${schema}\0${same(name)}`;
  const byKey = new Map(schema.map((table) => [keyOf(table), table]));
  const matches = Object.entries(review.tables).map(
    ([name, table]): Match => ({
      name,
      table,
      source: byKey.get(keyOf(sourceNameOf(name, table))),
    }),
  );

  const withheld = unpublished(schema, matches, same);
  closeSideDoors(schema, withheld, publishesAll(schema, withheld));
  const guessed = new Withheld();
  withholdSecrets(schema, guessed);
  closeSideDoors(schema, guessed);
  const unreviewed = (reason?: string) => (reason ? `${UNREVIEWED} ${reason}` : UNREVIEWED);

  function tableDrift({ name, table, source }: Match): Drift[] {
    if (!source) return [{ kind: "missing", table: name, message: GONE }];
    const closed = withheld.table(source);
    const drift: Drift[] = closed ? [{ kind: "unsafe", table: name, message: closed }] : [];
    if (source.columns.length === 0) return drift;

    const live = new Map(source.columns.map((column) => [same(column.name), column]));
    const reviewed = new Set(Object.keys(table.exclude ?? {}).map(same));
    for (const [column, config] of Object.entries(table.columns)) {
      const sourceName = same(config.source_name ?? column);
      const found = live.get(sourceName);
      reviewed.add(sourceName);
      const report = (kind: Drift["kind"], message: string | undefined) => {
        if (message) drift.push({ kind, table: name, column, message });
      };
      if (!found) {
        report("missing", GONE);
        continue;
      }
      report("unsafe", withheld.columns(source).get(found.name));
      report("changed", typeChange(config.type, found, isSqlite));
      // A view has no keys, so there the operator's word has to do.
      if (!source.reads && isUnique(config, table) && !isKeptUnique(source, found.name)) {
        report("changed", "It is taken as unique, and the source does not keep it so.");
      }
    }
    for (const { name: column } of source.columns) {
      if (reviewed.has(same(column))) continue;
      const message = unreviewed(guessed.columns(source).get(column));
      drift.push({ kind: "new", table: name, column, message });
    }
    return drift;
  }

  const published = new Set(matches.map(({ source }) => source));
  const excluded = new Set(Object.keys(review.exclude).map(same));
  const newTables = schema
    .filter((table) => !published.has(table) && !excluded.has(same(sourceLabel(table))))
    .map((table): Drift => {
      return { kind: "new", table: sourceLabel(table), message: unreviewed(guessed.table(table)) };
    });
  return [...matches.flatMap(tableDrift), ...newTables];
}

/** Everything in the source that the config does not publish, whether it lists it or not. */
function unpublished(
  schema: readonly SourceTable[],
  matches: readonly Match[],
  same: (name: string) => string,
): Withheld {
  const published = new Map<SourceTable | undefined, Set<string>>();
  for (const { source, table } of matches) {
    const names = Object.entries(table.columns).map(([name, c]) => same(c.source_name ?? name));
    published.set(source, new Set([...(published.get(source) ?? []), ...names]));
  }
  const withheld = new Withheld();
  for (const table of schema) {
    const columns = published.get(table);
    if (!columns) withheld.addTable(table, UNREVIEWED);
    for (const { name } of table.columns) {
      if (!columns?.has(same(name))) withheld.addColumn(table, name, UNREVIEWED);
    }
  }
  return withheld;
}

/** Whether all that is unpublished is what `--publish-all` leaves out too. */
function publishesAll(schema: readonly SourceTable[], unpublished: Withheld): boolean {
  const least = new Withheld();
  closeSideDoors(schema, least, true);
  return schema.every(
    (table) =>
      least.table(table) !== undefined ||
      [...unpublished.columns(table).keys()].every((name) => least.columns(table).has(name)),
  );
}

function typeChange(reviewed: string, live: SourceColumn, isSqlite: boolean): string | undefined {
  // Any PostgreSQL column may be published as TEXT on purpose.
  const isFine = live.typeIsGuess || reviewed === live.type || (!isSqlite && reviewed === "TEXT");
  return isFine ? undefined : `It is published as ${reviewed}, and is ${live.type} in the source.`;
}
