import { accountNameOf } from "../access/authority.ts";
import { CATEGORY_OF_REASON, PHASES } from "../errors.ts";
import type { Attempt } from "../execution/attempt.ts";
import { measured } from "../state/measured.ts";
import type { StateRow, StateValue } from "../state/state-store.ts";
import type { Instance } from "./instance.ts";
import type { Outcome, QUALITIES } from "./vocabulary.ts";

/** An attempt as the store keeps it. */
export interface AttemptRow extends StateRow {
  readonly attempt_id: string;
  readonly received_at: bigint;
  readonly mode: string;
  readonly outcome: Outcome;
}

export interface SourceRow extends StateRow {
  readonly source_table: string;
  readonly measurement: string;
  readonly quality: string;
  readonly source_rows: bigint | null;
  readonly source_bytes: bigint | null;
}

/** An attempt with the tables that it used. */
export interface AttemptRecord {
  readonly row: AttemptRow;
  readonly sources: readonly SourceRow[];
}

export const PHASE_COLUMNS = PHASES.map((phase) => ({ phase, column: `${phase}_ns` }));

/** What is known of an attempt that has not ended. */
export function openRow(instance: Instance, attempt: Attempt): AttemptRow {
  const principal = attempt.authority?.principal;
  return {
    tenant_id: instance.tenant,
    received_at: attempt.receivedAt,
    attempt_id: attempt.id,
    outcome: "in_progress",
    mode: attempt.mode,
    query_id: attempt.queryId ?? null,
    gateway_request_id: attempt.requestId,
    audit_event_id: attempt.auditEventId,
    approval_id: attempt.approvalId ?? null,
    store_instance_id: instance.id,
    route: attempt.route,
    tool: attempt.tool ?? null,
    template: attempt.template ?? null,
    profile: attempt.profile ?? null,
    subject_id: principal?.subjectId ?? null,
    subject_name: principal ? accountNameOf(principal) : null,
    principal_kind: principal?.kind ?? null,
    credential_kind: attempt.authority?.credential.kind ?? null,
    request_bytes: measured(attempt.requestBytes),
    sql_bytes: measured(attempt.sqlBytes),
    parameter_count: measured(attempt.parameterCount),
    deadline_at: attempt.deadlineAt ?? null,
    admitted_at: attempt.admittedAt ?? null,
    capacity_outcome: attempt.capacityOutcome ?? null,
    capacity_admitted_at: attempt.capacityAdmittedAt ?? null,
  };
}

export function finishedRecord(instance: Instance, attempt: Attempt): AttemptRecord {
  const row = Object.assign(
    openRow(instance, attempt),
    endingOf(attempt),
    timingOf(attempt),
    resourcesOf(attempt),
  );
  const sources = attempt.sources.map(({ table, origin, rows, bytes, partial }) => ({
    tenant_id: instance.tenant,
    received_at: attempt.receivedAt,
    attempt_id: attempt.id,
    source_table: table,
    measurement: origin === "retained" ? "reuse" : "read",
    quality: qualityOf(rows, partial),
    source_rows: measured(rows),
    source_bytes: measured(bytes),
  }));
  return { row, sources };
}

function qualityOf(rows: number | null, partial = false): (typeof QUALITIES)[number] {
  if (partial) return "lower_bound";
  return rows === null ? "unavailable" : "exact";
}

function endingOf({ failure, responseState, deliveryState }: Attempt): StateRow {
  const category = failure && CATEGORY_OF_REASON[failure.reason];
  // Whatever withholds a response, such as a refused approval, comes after the computation.
  const computed = category === "response_blocked" || responseState === "response_blocked";
  const [stage, limit] = failure?.detail?.split("/") ?? [];
  return {
    outcome: category === undefined || computed ? "completed" : category,
    reason: failure?.reason ?? null,
    failure_stage: stage ?? failure?.stage ?? null,
    failure_reason: limit ?? failure?.reason ?? null,
    response_state: responseState ?? null,
    delivery_state: deliveryState ?? null,
  };
}

function timingOf({ phases, durationNs }: Attempt): StateRow {
  const timing: Record<string, StateValue> = { duration_ns: durationNs ?? null };
  let instrumented = 0n;
  for (const { phase, column } of PHASE_COLUMNS) {
    timing[column] = phases.get(phase) ?? null;
    instrumented += phases.get(phase) ?? 0n;
  }
  timing.uninstrumented_ns = durationNs === undefined ? null : durationNs - instrumented;
  return timing;
}

function resourcesOf({ result, resultBudgetBytes, engineUsage }: Attempt): StateRow {
  // An engine that did not finish may have worked on after its last report.
  const graded = (quality: string | undefined) => {
    if (!engineUsage || !quality) return null;
    return result ? quality : "lower_bound";
  };
  return {
    result_rows: measured(result?.rows),
    result_json_bytes: measured(result?.bytes),
    result_budget_bytes: measured(resultBudgetBytes),
    engine_cpu_ns: measured(engineUsage?.cpuNs),
    engine_cpu_quality: graded("exact"),
    engine_peak_resident_bytes: measured(engineUsage?.peakResidentBytes),
    engine_peak_quality: graded(engineUsage?.peakQuality),
  };
}
