import { type } from "arktype";

const KiB = 1024;
const MiB = 1024 * KiB;

const ProfileShape = type({
  "+": "reject",
  "source_rows?": "1 <= number.integer <= 1000000000",
  "runtime_seconds?": "0 < number <= 3600",
});

/** The `limits` section of `weir.yaml`. */
export const LimitsShape = type({
  "+": "reject",
  "interactive?": ProfileShape,
  "report?": ProfileShape,
  "source_bytes?": "number.integer >= 1",
  "source_cell_bytes?": "8 <= number.integer <= 100000000",
  "result_rows?": "1 <= number.integer <= 100000",
  "default_result_rows?": "1 <= number.integer <= 100000",
  "result_columns?": "1 <= number.integer <= 256",
  "result_column_name_bytes?": "number.integer >= 1",
  "result_cell_bytes?": "64 <= number.integer <= 100000000",
  "result_row_bytes?": "64 <= number.integer <= 100000000",
  "result_bytes?": "1024 <= number.integer <= 268435456",
  "sql_bytes?": "1 <= number.integer <= 1048576",
  "parameters?": "0 <= number.integer <= 1000",
  "expression_depth?": "1 <= number.integer <= 500",
  "compound_terms?": "1 <= number.integer <= 500",
  "memory_bytes?": "number.integer >= 16777216",
  "retained_bytes?": "number.integer >= 0",
});
export type LimitsConfig = typeof LimitsShape.infer;

export const PROFILES = ["interactive", "report"] as const;
export type Profile = (typeof PROFILES)[number];

/** The limits in force: the operator's, over the defaults. */
export type Limits = Readonly<
  Required<Omit<LimitsConfig, Profile>> & Record<Profile, Required<typeof ProfileShape.infer>>
>;

export function resolveLimits(given: LimitsConfig = {}): Limits {
  const memoryBytes = given.memory_bytes ?? 1024 * MiB;
  const resultRows = given.result_rows ?? 100;
  return {
    source_bytes: 256 * MiB,
    source_cell_bytes: 64 * KiB,
    result_columns: 256,
    result_column_name_bytes: 512,
    result_cell_bytes: 64 * KiB,
    result_row_bytes: 64 * KiB,
    result_bytes: 8 * MiB,
    sql_bytes: 64 * KiB,
    parameters: 64,
    expression_depth: 100,
    compound_terms: 64,
    ...given,
    interactive: { source_rows: 100_000, runtime_seconds: 5, ...given.interactive },
    report: { source_rows: 1_000_000, runtime_seconds: 60, ...given.report },
    result_rows: resultRows,
    default_result_rows: Math.min(given.default_result_rows ?? 50, resultRows),
    memory_bytes: memoryBytes,
    // The rest of the cap is left for the running query's own copies and sorts.
    retained_bytes: Math.min(given.retained_bytes ?? Infinity, Math.floor(memoryBytes * 0.75)),
  };
}
