import { NS_PER_DAY } from "../clock.ts";
import { insertRows, overwriting, placeholders } from "../state/insert-rows.ts";
import type { Statement, StateRow, StateSession } from "../state/state-store.ts";
import type { AttemptRecord, AttemptRow } from "./attempt-row.ts";
import { noteTraffic } from "./coverage.ts";
import type { Instance } from "./instance.ts";
import { RollupChanges } from "./rollup-changes.ts";
import { OUTCOME_UNKNOWN, UNRESOLVED_GRACE_NS } from "./vocabulary.ts";

/*
 * An attempt is counted in the rollups exactly while it is unresolved in `open_attempts`, or once it
 * has been written to `attempts`. Whatever changes either does so in the transaction that changes
 * the rollups, under one lock. The admission runs outside that lock, so it changes neither an
 * outcome nor a dimension.
 */

/** A record with its place in its instance's queue. */
export interface Entry extends AttemptRecord {
  readonly sequence: bigint;
}

const OPEN_KEY = ["tenant_id", "attempt_id"];
const COUNTED_BY = "attempt_id, received_at, outcome, mode, template";
const ADMISSION_COLUMNS = ["query_id", "admitted_at", "deadline_at"];
const ON_ADMISSION = overwriting(OPEN_KEY, ADMISSION_COLUMNS);

// A checkpoint can be written after the admission that followed it, and must not undo that.
const ON_CHECKPOINT = `
  ${overwriting(OPEN_KEY, ["mode", "template", "approval_id", "capacity_outcome", "capacity_admitted_at"])},
  deadline_at = CASE WHEN excluded.query_id IS NULL AND stored.query_id IS NOT NULL
    THEN stored.deadline_at ELSE excluded.deadline_at END`;

const RECOVERY_ROWS = 200;

/** True of a row of `open_attempts AS open` whose admission committed after its outcome did. */
export const ALREADY_FINISHED = `EXISTS (
  SELECT 1 FROM weir.attempts AS finished
  WHERE finished.tenant_id = open.tenant_id
    AND finished.received_at = open.received_at
    AND finished.attempt_id = open.attempt_id)`;

/** The attempt's first write, which shares the commit of its admission receipt. */
export function admissionStatements(row: AttemptRow): Statement[] {
  return insertRows("weir.open_attempts", [row], ON_ADMISSION);
}

/** Notes attempts that are still running. An unresolved one moves to its new dimensions. */
export async function checkpoint(session: StateSession, instance: Instance, batch: Entry[]) {
  const { tenant } = instance;
  const entries = await unapplied(session, instance, batch);
  if (entries.length === 0) return;
  const rollups = await changesFor(session, tenant, entries);
  const latest = new Map(entries.map(({ row }) => [row.attempt_id, row]));
  const { rows: late } = await session.run({
    sql: `
      SELECT ${COUNTED_BY} FROM weir.open_attempts
      WHERE tenant_id = ? AND outcome = 'unresolved' AND attempt_id IN (${placeholders(latest.size)})`,
    args: [tenant, ...latest.keys()],
  });
  for (const stored of late) {
    rollups.withdraw(asUnresolved(stored));
    rollups.add(asUnresolved(latest.get(String(stored.attempt_id)) ?? stored));
  }
  await runAll(session, [
    ...insertRows("weir.open_attempts AS stored", [...latest.values()], ON_CHECKPOINT),
    ...rollups.statements(),
  ]);
}

/** Stores finished attempts and counts them, in place of what they counted as unresolved. */
export async function finalize(session: StateSession, instance: Instance, batch: Entry[]) {
  const { tenant } = instance;
  const entries = await unapplied(session, instance, batch);
  if (entries.length === 0) return;
  const rollups = await changesFor(session, tenant, entries);
  const { rows: closed } = await session.run({
    sql: `
      DELETE FROM weir.open_attempts
      WHERE tenant_id = ? AND attempt_id IN (${placeholders(entries.length)})
      RETURNING ${COUNTED_BY}`,
    args: [tenant, ...entries.map(({ row }) => row.attempt_id)],
  });
  for (const stored of closed) {
    if (stored.outcome === "unresolved") rollups.withdraw(asUnresolved(stored));
  }
  for (const entry of entries) rollups.add(entry);
  const rows = entries.map(({ row }) => row);
  const sources = entries.flatMap((entry) => entry.sources);
  await runAll(session, [
    ...insertRows("weir.attempts", rows),
    ...insertRows("weir.attempt_sources", sources),
    ...rollups.statements(),
  ]);
}

/** Makes some overdue attempts unresolved. Resolves to whether more may be waiting. */
export async function recover(session: StateSession, { tenant, clock }: Instance) {
  await session.run({
    sql: `
      DELETE FROM weir.open_attempts AS open
      WHERE tenant_id = ? AND outcome = 'in_progress' AND ${ALREADY_FINISHED}`,
    args: [tenant],
  });
  const { rows } = await session.run({
    sql: `
      UPDATE weir.open_attempts SET outcome = 'unresolved', reason = '${OUTCOME_UNKNOWN}'
      WHERE tenant_id = ? AND attempt_id IN (
        SELECT attempt_id FROM weir.open_attempts AS open
        WHERE tenant_id = ? AND outcome = 'in_progress' AND NOT ${ALREADY_FINISHED}
          AND COALESCE(deadline_at + ${UNRESOLVED_GRACE_NS}, received_at + ${NS_PER_DAY}) <= ?
        LIMIT ${RECOVERY_ROWS})
      RETURNING ${COUNTED_BY}`,
    args: [tenant, tenant, clock.now()],
  });
  if (rows.length === 0) return false;
  const records = rows.map(asUnresolved);
  const rollups = await changesFor(session, tenant, records);
  for (const record of records) rollups.add(record);
  await runAll(session, rollups.statements());
  return rows.length === RECOVERY_ROWS;
}

/** Whether another instance has written within `spanNs`, and so may be gathering its next batch. */
export async function othersAreWriting(session: StateSession, instance: Instance, spanNs: bigint) {
  const { rows } = await session.run({
    sql: `
      SELECT 1 FROM weir.evidence_writers
      WHERE tenant_id = ? AND store_instance_id <> ? AND written_at > ? LIMIT 1`,
    args: [instance.tenant, instance.id, instance.clock.now() - spanNs],
  });
  return rows.length > 0;
}

/** Drops the entries that an earlier commit applied without acknowledging it, and marks the rest. */
async function unapplied(session: StateSession, instance: Instance, batch: Entry[]) {
  const key = [instance.tenant, instance.openedAt, instance.id];
  const { rows } = await session.run({
    sql: `
      SELECT applied_through FROM weir.evidence_writers
      WHERE tenant_id = ? AND opened_at = ? AND store_instance_id = ?`,
    args: key,
  });
  const appliedThrough = BigInt(rows[0]?.applied_through ?? 0n);
  const entries = batch.filter(({ sequence }) => sequence > appliedThrough);
  await session.run({
    sql: `
      INSERT INTO weir.evidence_writers
        (tenant_id, opened_at, store_instance_id, applied_through, written_at)
      VALUES (?, ?, ?, ?, ?)
      ${overwriting(["tenant_id", "opened_at", "store_instance_id"], ["applied_through", "written_at"])}`,
    args: [...key, entries.at(-1)?.sequence ?? appliedThrough, instance.clock.now()],
  });
  return entries;
}

async function changesFor(session: StateSession, tenant: string, records: AttemptRecord[]) {
  const times = records.map(({ row }) => row.received_at);
  return new RollupChanges(tenant, await noteTraffic(session, tenant, times));
}

function asUnresolved({ attempt_id, received_at, mode, template }: StateRow): AttemptRecord {
  const row: AttemptRow = {
    attempt_id: String(attempt_id),
    received_at: received_at as bigint,
    mode: String(mode),
    template: template ?? null,
    outcome: "unresolved",
    reason: OUTCOME_UNKNOWN,
  };
  return { row, sources: [] };
}

async function runAll(session: StateSession, statements: readonly Statement[]) {
  for (const statement of statements) await session.run(statement);
}
