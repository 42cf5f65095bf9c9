import { PHASES } from "../../errors.ts";
import {
  bytes,
  type Column,
  computed,
  elapsed,
  integer,
  key,
  nullable,
  type TableDefinition,
  text,
  time,
} from "../../state/table-definition.ts";
import type { Series } from "../rollup-changes.ts";
import { DIMENSIONS, GRANULARITIES, LATENCY_BUCKETS } from "../vocabulary.ts";
import {
  MODE,
  OUTCOME,
  QUALITY,
  resourceColumns,
  SOURCE_BYTES_BASIS,
  SOURCE_MEASUREMENT,
} from "./shared-columns.ts";

/** A sum of no measurements is unknown, not zero. */
const sumOf = (total: string, column: Column) =>
  computed(`CASE WHEN measured > 0 THEN ${total} END`, nullable(column));

const DURATION = {
  duration_ns_sum: sumOf("total", elapsed("Divide by measured_count for the mean.")),
};

const LATENCY = {
  ...Object.fromEntries(
    LATENCY_BUCKETS.map(({ column, label }) => [
      column,
      integer(`Cumulative: attempts that took at most ${label}.`),
    ]),
  ),
  latency_over_60s: computed("measured - latency_le_60s", integer("Attempts that took longer.")),
};

function rollup(
  name: string,
  series: Series,
  description: string,
  columns: TableDefinition["columns"],
): TableDefinition {
  const granularities = GRANULARITIES.map(({ granularity }) => granularity);
  return {
    name,
    description: `${description} Attempts in progress are not counted yet. Hours are kept for 400 days, and days for 1,825.`,
    from: [`weir.rollups WHERE series = '${series}'`],
    paging: { table: "weir.rollups", column: "bucket_start" },
    columns: {
      granularity: key(text("Select one: each counts every attempt.", granularities)),
      bucket_start: key(time("The start of the UTC hour or day in which the attempts arrived.")),
      mode: key(MODE),
      outcome: key(OUTCOME),
      attempts: integer("The attempts that count in this row."),
      measured_count: computed("measured", integer("Those of them that were measured.")),
      missing_count: computed("attempts - measured", integer("Those that were not.")),
      ...columns,
    },
  };
}

/** The tables that sum attempts by hour and by day. They hold no caller identity. */
export const ROLLUP_TABLES = [
  rollup("data_query_rollups", "outcome", "Attempts, durations and latency buckets by outcome.", {
    ...DURATION,
    ...LATENCY,
  }),
  rollup("data_query_phase_rollups", "phase", "Time spent in each phase.", {
    phase: computed("name", key(text("The step of the call.", PHASES))),
    ...DURATION,
  }),
  rollup("data_query_resource_rollups", "resource", "Sums of each resource measurement.", {
    ...resourceColumns("name"),
    quality: key(QUALITY),
    value_sum: sumOf("total", integer("The sum of the measured values.", "see the unit column")),
  }),
  rollup("data_query_source_rollups", "source", "Rows and bytes used of each table.", {
    source_table: computed("name", key(text("The table's published name."))),
    measurement: computed("variant", key(SOURCE_MEASUREMENT)),
    source_rows_sum: sumOf("total", integer("Rows in the measured snapshots.", "rows")),
    source_bytes_sum: sumOf("total_bytes", bytes("The accounted size of those rows.")),
    bytes_basis: SOURCE_BYTES_BASIS,
    quality: key(QUALITY),
  }),
  rollup("data_query_diagnostic_rollups", "diagnostic", "Six distributions of the same attempts.", {
    dimension: computed("name", key(text("Select one: each counts every attempt.", DIMENSIONS))),
    dimension_value: computed(
      "variant",
      key(text("That column of data_query_executions. Empty where it is NULL.")),
    ),
    ...DURATION,
    ...LATENCY,
  }),
];
