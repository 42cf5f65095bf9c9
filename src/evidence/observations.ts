import { CAPABILITIES, type Scope } from "../access/authority.ts";
import { SCHEMA_REVISION } from "../catalog/schema-page.ts";
import { type Limits, PROFILES } from "../config/limits.ts";
import type { Slots } from "../execution/slots.ts";
import { insertRows, overwriting } from "../state/insert-rows.ts";
import type { Dialect, StateRow, StateSession } from "../state/state-store.ts";
import { MAX_INT64 } from "../values/integers.ts";
import { VERSION } from "../version.ts";
import type { Instance } from "./instance.ts";
import { WRITE_OPERATIONS } from "./metrics.ts";
import { RETENTION_DAYS, UNRESOLVED_GRACE_NS } from "./vocabulary.ts";
import type { WriteHealth } from "./write-health.ts";

/** The live parts that are observed. */
export interface Observed {
  readonly instance: Instance;
  readonly dialect: Dialect;
  readonly limits: Limits;
  readonly slots: Slots;
  readonly health: WriteHealth;
}

/** Replaces the stored observation behind each of the named tables that has one. */
export async function observe(
  session: StateSession,
  observed: Observed,
  tables: readonly string[],
): Promise<void> {
  const store = async (table: string, key: string[], rows: StateRow[]) => {
    const suffix = overwriting(["tenant_id", ...key], Object.keys(rows[0] ?? {}));
    for (const statement of insertRows(table, rows, suffix)) await session.run(statement);
  };
  if (tables.includes("data_query_occupancy")) {
    await store("weir.observed_occupancy", ["store_instance_id"], [occupancyRow(observed)]);
  }
  if (tables.includes("data_query_persistence_health")) {
    await store("weir.observed_health", ["store_instance_id", "operation"], healthRows(observed));
  }
  if (tables.includes("data_query_configuration")) {
    await store("weir.observed_configuration", ["profile"], configurationRows(observed));
  }
  if (tables.includes("data_query_grant_counts")) {
    await store("weir.observed_grants", [], [await grantsRow(session, observed.instance)]);
  }
}

function observer({ tenant, processId, id, clock }: Instance): StateRow {
  return {
    tenant_id: tenant,
    process_id: processId,
    store_instance_id: id,
    observed_at: clock.now(),
  };
}

/** Counters since the instance opened. One that outgrows a 64-bit integer stays at the largest. */
function cumulative(instance: Instance, counters: Record<string, bigint | null>): StateRow {
  const overflowed = Object.keys(counters).filter((name) => (counters[name] ?? 0n) > MAX_INT64);
  return {
    ...observer(instance),
    ...counters,
    ...Object.fromEntries(overflowed.map((name) => [name, MAX_INT64])),
    observed_from: instance.openedAt,
    counters_overflowed: BigInt(overflowed.length > 0),
  };
}

function occupancyRow({ instance, slots }: Observed): StateRow {
  const occupancy = slots.occupancy();
  return cumulative(instance, {
    capacity: BigInt(occupancy.capacity),
    active: BigInt(occupancy.active),
    acquisitions: BigInt(occupancy.acquisitions),
    releases: BigInt(occupancy.releases),
    rejections: BigInt(occupancy.rejections),
    elapsed_ns: occupancy.elapsedNs,
    occupied_slot_ns: occupancy.occupiedSlotNs,
    saturated_ns: occupancy.saturatedNs,
  });
}

function healthRows({ instance, dialect, slots, health }: Observed): StateRow[] {
  const hasWriterLock = dialect === "sqlite";
  const { elapsedNs } = slots.occupancy();
  return WRITE_OPERATIONS.map((operation) => {
    const counts = health.counts[operation];
    const counters = {
      elapsed_ns: elapsedNs,
      write_calls: counts.calls,
      write_failures: counts.failures,
      duration_ns_sum: counts.durationNs,
      writer_wait_supported: BigInt(hasWriterLock),
      writer_wait_count: hasWriterLock ? counts.waits : null,
      writer_wait_ns_sum: hasWriterLock ? counts.waitNs : null,
    };
    return { ...cumulative(instance, counters), operation };
  });
}

function configurationRows({ instance, dialect, limits, slots }: Observed): StateRow[] {
  return PROFILES.map((profile) => ({
    ...observer(instance),
    profile,
    maximum_source_rows: BigInt(limits[profile].source_rows),
    maximum_runtime_ns: BigInt(Math.round(limits[profile].runtime_seconds * 1e9)),
    maximum_source_bytes: BigInt(limits.source_bytes),
    maximum_result_rows: BigInt(limits.result_rows),
    maximum_result_bytes: BigInt(limits.result_bytes),
    maximum_memory_bytes: BigInt(limits.memory_bytes),
    retained_snapshot_bytes: BigInt(limits.retained_bytes),
    capacity: BigInt(slots.occupancy().capacity),
    state_backend: dialect,
    schema_revision: SCHEMA_REVISION,
    build_version: VERSION,
    detail_retention_days: RETENTION_DAYS.detail,
    hourly_retention_days: RETENTION_DAYS.hourly,
    daily_retention_days: RETENTION_DAYS.daily,
    unresolved_grace_ns: UNRESOLVED_GRACE_NS,
  }));
}

async function grantsRow(session: StateSession, { tenant, clock }: Instance): Promise<StateRow> {
  const now = clock.now();
  const { rows: grants } = await session.run({
    sql: `
      SELECT scope,
        CASE WHEN revoked <> 0 THEN 'revoked' WHEN expires_at <= ? THEN 'expired' ELSE 'active' END
          AS state
      FROM weir.grants WHERE tenant_id = ?`,
    args: [now, tenant],
  });
  const inState = (name: string) => grants.filter(({ state }) => state === name);
  const scopes = inState("active").map(({ scope }): Scope => JSON.parse(String(scope)));
  const byCapability = CAPABILITIES.map((capability) => [
    `${capability}_grants`,
    BigInt(scopes.filter(({ capabilities }) => capabilities.includes(capability)).length),
  ]);
  return {
    tenant_id: tenant,
    observed_at: now,
    total_grants: BigInt(grants.length),
    active_grants: BigInt(scopes.length),
    expired_grants: BigInt(inState("expired").length),
    revoked_grants: BigInt(inState("revoked").length),
    ...Object.fromEntries(byCapability),
  };
}
