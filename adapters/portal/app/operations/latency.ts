import { NS_PER_MS } from "../../../../src/clock.ts";
import { LATENCY_BUCKETS } from "../../../../src/evidence/vocabulary.ts";
import { formatDuration } from "../ui/format.ts";
import type { Row } from "./select.ts";

export interface Latency {
  readonly measured: number;
  /** Queries whose duration is unknown. They are in no band. */
  readonly missing: number;
  readonly bands: readonly Band[];
}

export interface Band {
  /** Such as `≤ 25 ms`. */
  readonly label: string;
  /** The queries in this band alone. */
  readonly queries: number | null;
  /** Those in it and in every quicker one. */
  readonly cumulative: number | null;
}

/** Turns the rollups' cumulative buckets into bands, with a last one for the tail. */
export function latencyOf(row: Row | undefined): Latency {
  const measured = row?.number("measured") ?? 0;
  const bounds = LATENCY_BUCKETS.map(({ boundNs }) => formatDuration(Number(boundNs / NS_PER_MS)));
  const labels = [...bounds.map((bound) => `≤ ${bound}`), `> ${bounds.at(-1)}`];
  const totals = [...LATENCY_BUCKETS.map(({ column }) => row?.number(column) ?? null), measured];
  const bands = labels.map((label, index) => {
    const cumulative = totals[index] ?? null;
    const before = index === 0 ? 0 : (totals[index - 1] ?? null);
    const queries = cumulative === null || before === null ? null : cumulative - before;
    return { label, cumulative, queries };
  });
  return { measured, missing: row?.number("missing") ?? 0, bands };
}

/** The band that holds a percentile, such as 0.95. Undefined if nothing was measured. */
export function percentileBand({ measured, bands }: Latency, share: number): Band | undefined {
  if (measured === 0) return undefined;
  return bands.find(({ cumulative }) => cumulative !== null && cumulative >= share * measured);
}
