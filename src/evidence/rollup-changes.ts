import { insertRows } from "../state/insert-rows.ts";
import type { Statement, StateRow, StateValue } from "../state/state-store.ts";
import { type AttemptRecord, PHASE_COLUMNS } from "./attempt-row.ts";
import type { Coverage } from "./coverage.ts";
import { DIMENSIONS, GRANULARITIES, LATENCY_BUCKETS, RESOURCES } from "./vocabulary.ts";

/** Which published rollup table a stored row belongs to. */
export type Series = "outcome" | "diagnostic" | "phase" | "resource" | "source";

/** One attempt's share of one row. A `value` that is not an integer is a missing measurement. */
interface Sample {
  readonly series: Series;
  readonly name: string;
  readonly variant?: string;
  readonly quality?: string;
  readonly value: StateValue | undefined;
  readonly bytes?: bigint | null;
}

interface Tally {
  readonly sample: Sample;
  attempts: number;
  measured: number;
  total: bigint;
  totalBytes: bigint;
  /** Attempts by the first latency bucket that holds them. */
  readonly latencies: number[];
}

/** The tallies of one bucket, mode and outcome. */
interface Group {
  readonly key: StateRow & { readonly bucket_start: bigint };
  readonly tallies: Map<string, Tally>;
}

const COUNTERS = [
  "attempts",
  "measured",
  "total",
  "total_bytes",
  ...LATENCY_BUCKETS.map(({ column }) => column),
];
const ADD_TO_EXISTING = `
  ON CONFLICT (tenant_id, bucket_start, granularity, series, mode, outcome, name, variant, quality)
  DO UPDATE SET ${COUNTERS.map((name) => `${name} = stored.${name} + excluded.${name}`).join(", ")}`;

/** What one transaction adds to the rollups and takes from them, summed into one change a row. */
export class RollupChanges {
  readonly #tenant: string;
  readonly #coverage: Coverage;
  readonly #groups = new Map<string, Group>();
  readonly #reducedBuckets = new Set<bigint>();

  constructor(tenant: string, coverage: Coverage) {
    this.#tenant = tenant;
    this.#coverage = coverage;
  }

  add(record: AttemptRecord): void {
    this.#count(record, 1);
  }

  /** Takes back what `add` counted for the same record, in an earlier transaction. */
  withdraw(record: AttemptRecord): void {
    this.#count(record, -1);
  }

  statements(): Statement[] {
    const rows = [...this.#groups.values()].flatMap(({ key, tallies }) =>
      [...tallies.values()].map((tally) => rowOf(key, tally)),
    );
    const dropEmptied = [...this.#reducedBuckets].map((bucketStart) => ({
      sql: "DELETE FROM weir.rollups WHERE tenant_id = ? AND bucket_start = ? AND attempts = 0",
      args: [this.#tenant, bucketStart],
    }));
    return [...insertRows("weir.rollups AS stored", rows, ADD_TO_EXISTING), ...dropEmptied];
  }

  #count(record: AttemptRecord, sign: 1 | -1): void {
    const { received_at, mode, outcome, duration_ns } = record.row;
    const samples = samplesOf(record);
    const latency = LATENCY_BUCKETS.findIndex(
      ({ boundNs }) => typeof duration_ns === "bigint" && duration_ns <= boundNs,
    );
    for (const { granularity, widthNs, retainedFrom } of GRANULARITIES) {
      const bucket_start = received_at - (received_at % widthNs);
      // A bucket past retention may be gone: a change would revive part of it, or go negative.
      if (bucket_start < (this.#coverage[retainedFrom] ?? bucket_start)) continue;
      if (sign < 0) this.#reducedBuckets.add(bucket_start);
      const id = `${granularity} ${bucket_start} ${mode} ${outcome}`;
      const group = this.#groups.get(id) ?? {
        key: { tenant_id: this.#tenant, bucket_start, granularity, mode, outcome },
        tallies: new Map(),
      };
      this.#groups.set(id, group);
      for (const [name, sample] of samples) tallyIn(group, name, sample, latency, sign);
    }
  }
}

/** Every row that an attempt counts in, by an identifier that is unique within its group. */
function samplesOf({ row, sources }: AttemptRecord): [string, Sample][] {
  const samples: Sample[] = [{ series: "outcome", name: "", value: row.duration_ns }];
  for (const name of DIMENSIONS) {
    const variant = String(row[name] ?? "");
    samples.push({ series: "diagnostic", name, variant, value: row.duration_ns });
  }
  const unresolved = row.outcome === "unresolved";
  for (const { phase, column } of PHASE_COLUMNS) {
    const value = row[column] ?? null;
    if (unresolved || value !== null) {
      samples.push({ series: "phase", name: phase, value });
    }
  }
  if (unresolved || row.query_id !== null) {
    for (const { measurement, qualityColumn } of RESOURCES) {
      const value = row[measurement] ?? null;
      const measured = qualityColumn ? String(row[qualityColumn]) : "exact";
      const quality = value === null ? "unavailable" : measured;
      samples.push({ series: "resource", name: measurement, quality, value });
    }
  }
  for (const { source_table: name, measurement: variant, quality, ...size } of sources) {
    const { source_rows: value, source_bytes: bytes } = size;
    samples.push({ series: "source", name, variant, quality, value, bytes });
  }
  return samples.map((sample) => [
    `${sample.series} ${sample.quality} ${sample.variant}\0${sample.name}`,
    sample,
  ]);
}

function tallyIn({ tallies }: Group, id: string, sample: Sample, latency: number, sign: number) {
  let tally = tallies.get(id);
  if (!tally) {
    tally = { sample, attempts: 0, measured: 0, total: 0n, totalBytes: 0n, latencies: [] };
    tallies.set(id, tally);
  }
  tally.attempts += sign;
  // Only unresolved attempts are ever withdrawn, and they have no measurement to take back.
  if (typeof sample.value !== "bigint") return;
  tally.measured++;
  tally.total += sample.value;
  if (sample.bytes) tally.totalBytes += sample.bytes;
  if (latency >= 0 && (sample.series === "outcome" || sample.series === "diagnostic")) {
    tally.latencies[latency] = (tally.latencies[latency] ?? 0) + 1;
  }
}

function rowOf(key: StateRow, tally: Tally): StateRow {
  const { series, name, variant = "", quality = "" } = tally.sample;
  const row: Record<string, StateValue> = {
    series,
    name,
    variant,
    quality,
    attempts: BigInt(tally.attempts),
    measured: BigInt(tally.measured),
    total: tally.total,
    total_bytes: tally.totalBytes,
    ...key,
  };
  let cumulative = 0;
  for (const [index, { column }] of LATENCY_BUCKETS.entries()) {
    cumulative += tally.latencies[index] ?? 0;
    row[column] = BigInt(cumulative);
  }
  return row;
}
