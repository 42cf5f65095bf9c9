import { CAPABILITIES } from "../../access/authority.ts";
import { PROFILES } from "../../config/limits.ts";
import {
  bytes,
  computed,
  elapsed,
  flag,
  integer,
  key,
  nullable,
  type TableDefinition,
  text,
  time,
} from "../../state/table-definition.ts";
import { WRITE_OPERATIONS } from "../metrics.ts";

const OBSERVER = {
  process_id: text("Random for each process. It is not the operating system's id."),
  store_instance_id: text("Random for each opening of the state store. Never subtract across."),
  observed_at: time("When a query last selected this table on that instance."),
};

const COUNTER_SPAN = {
  ...OBSERVER,
  store_instance_id: key(OBSERVER.store_instance_id),
  observed_from: time("When the instance started counting."),
  elapsed_ns: elapsed("Monotonic time since then: the denominator of the counters."),
  counters_overflowed: flag("1 if a counter has saturated. Leave such rows out of arithmetic."),
};

const persistenceHealth: TableDefinition = {
  name: "data_query_persistence_health",
  description:
    "Evidence writes of each instance, as last observed. Refreshed only when selected; it is no history or heartbeat.",
  from: ["weir.observed_health"],
  columns: {
    ...COUNTER_SPAN,
    operation: key(text("Only begin is written one attempt at a time.", WRITE_OPERATIONS)),
    write_calls: integer("Completed writes, retries included. A batch is one write."),
    write_failures: integer("Writes that returned an error. This is no count of lost attempts."),
    duration_ns_sum: elapsed("Time in those writes, waits included."),
    writer_wait_supported: flag("1 on SQLite. PostgreSQL has no in-process writer lock."),
    writer_wait_count: nullable(integer("Ended waits for that lock, cancelled ones included.")),
    writer_wait_ns_sum: nullable(elapsed("Time in those waits. Divide by writer_wait_count.")),
  },
};

const occupancy: TableDefinition = {
  name: "data_query_occupancy",
  description:
    "Use of each instance's execution slots, as last observed. Refreshed only when selected, and the selecting query holds a slot. An old row says nothing of free slots now.",
  from: ["weir.observed_occupancy"],
  columns: {
    ...COUNTER_SPAN,
    capacity: integer("The instance's slots.", "slots"),
    active: integer("Slots occupied at observed_at.", "slots"),
    acquisitions: integer("Slots taken."),
    releases: integer("Slots given back."),
    rejections: integer("Queries refused for want of a slot."),
    occupied_slot_ns: elapsed("Occupied slots, integrated over time."),
    saturated_ns: elapsed("Time during which every slot was occupied."),
  },
};

const configuration: TableDefinition = {
  name: "data_query_configuration",
  description: "The limits in force, one row for each SQL profile. Refreshed when selected.",
  from: ["weir.observed_configuration"],
  columns: {
    ...OBSERVER,
    profile: key(text("The execution budget.", PROFILES)),
    maximum_source_rows: integer("The most rows that a snapshot may hold.", "rows"),
    maximum_runtime_ns: elapsed("The deadline of a query."),
    maximum_source_bytes: bytes("The largest accounted size of a snapshot."),
    maximum_result_rows: integer("The largest result limit.", "rows"),
    maximum_result_bytes: bytes("The largest result document."),
    maximum_memory_bytes: bytes("The cap on each engine's SQLite heap."),
    retained_snapshot_bytes: bytes("How much of that may hold retained snapshots."),
    capacity: integer("Concurrent executions on this instance.", "slots"),
    state_backend: text("The state store.", ["sqlite", "postgres"]),
    schema_revision: text("The revision of the published schema."),
    build_version: text("The version of Weir."),
    result_cache_supported: computed("0", flag("0: results are never cached.")),
    availability_measurement_supported: computed("0", flag("0: there is no health probe.")),
    detail_retention_days: integer("How long attempts and receipts are kept.", "days"),
    hourly_retention_days: integer("How long hourly rollups are kept.", "days"),
    daily_retention_days: integer("How long daily rollups are kept.", "days"),
    unresolved_grace_ns: elapsed("How long past its deadline an attempt becomes unresolved."),
  },
};

const grantCounts: TableDefinition = {
  name: "data_query_grant_counts",
  description:
    "Configured grants, counted when selected. An active grant does not prove a usable account or credential. Changes are in config_audit_events.",
  from: ["weir.observed_grants"],
  columns: {
    observed_at: time("When they were counted."),
    total_grants: integer("All grants."),
    active_grants: integer("Neither expired nor revoked."),
    expired_grants: integer("Expired, and not revoked."),
    revoked_grants: integer("Revoked."),
    ...Object.fromEntries(
      CAPABILITIES.map((name) => [`${name}_grants`, integer(`Active grants with ${name}.`)]),
    ),
  },
};

const coverage: TableDefinition = {
  name: "data_query_coverage",
  description:
    "The period that the evidence covers. Outside it, no rows does not mean no activity.",
  from: ["weir.evidence_coverage"],
  columns: {
    observed_from: time("When the first recorded call arrived."),
    last_traffic_at: time("When the latest recorded call arrived."),
    detail_retained_from: nullable(time("Earlier attempts and receipts may have been pruned.")),
    hourly_retained_from: nullable(time("Earlier hourly rollups may have been pruned.")),
    daily_retained_from: nullable(time("Earlier daily rollups may have been pruned.")),
    last_maintenance_at: nullable(time("When recovery and pruning last ran.")),
    dropped_attempts: computed(
      "NULL",
      nullable(integer("Always NULL: lost attempts cannot be counted reliably.")),
    ),
  },
};

/** The tables that describe the deployment as it was last observed. */
export const OBSERVATION_TABLES = [
  persistenceHealth,
  occupancy,
  configuration,
  grantCounts,
  coverage,
];
