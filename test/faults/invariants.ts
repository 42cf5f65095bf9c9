import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { systemClock } from "../../src/clock.ts";
import { HOUR, startRecorder } from "../evidence/harness.ts";
import { assertRollupsMatchDetail } from "../evidence/recount.ts";
import { queryCall } from "../support/http.ts";
import { eventually } from "../support/waiting.ts";
import { SLOTS } from "./rig.ts";
import { ask } from "./traffic.ts";

/** The slots in use, of which this query holds one. It reads the source, to show that it is back. */
const ACTIVE_SLOTS = `
  SELECT active FROM data_query_occupancy, live_items WHERE id = 1
  ORDER BY observed_at DESC LIMIT 1`;

/** Undefined if the server refuses the question. */
export async function activeSlots(rig) {
  const { outcome, rows } = await ask(rig, queryCall(ACTIVE_SLOTS));
  assert.notEqual(outcome, "disconnected", "the server is gone");
  return rows && Number(rows[0][0].value);
}

export async function countReceipts(state) {
  const [counts] = await state.read({
    sql: `SELECT COUNT(*) FILTER (WHERE kind = 'admin_sql_admission') AS admissions,
                 COUNT(*) FILTER (WHERE kind = 'admin_sql_release') AS releases,
                 COUNT(*) FILTER (WHERE kind = 'admin_sql_failure') AS failures
          FROM weir.receipts`,
  });
  return { admissions: counts.admissions, releases: counts.releases, failures: counts.failures };
}

export async function releasesOf(session, subjectId) {
  const { rows } = await session.run({
    sql: "SELECT COUNT(*) AS n FROM weir.receipts WHERE kind = 'admin_sql_release' AND subject_id = ?",
    args: [subjectId],
  });
  return rows[0].n;
}

/** A crash, a warning or a driver's own message would not be. A kill may cut the last line short. */
export function assertLogIsJson({ output }) {
  const lines = output.stderr.split("\n").slice(0, -1);
  assert.deepEqual(
    lines.filter((line) => !line.startsWith('{"time":')),
    [],
  );
}

/** Every file that the server could have left behind, but for SQLite's own two beside the store. */
export function filesOf({ folder, temporary }) {
  const deployed = readdirSync(folder).flatMap((name) =>
    /^(\.weir|state)$/.test(name) ? readdirSync(`${folder}/${name}`) : [name],
  );
  return [
    ...deployed.filter((name) => !/\.db-(wal|shm)$/.test(name)),
    ...readdirSync(temporary),
  ].sort();
}

/**
 * Waits until the idle server answers again, has every slot free and no more engines than slots,
 * and has at most `mostStranded` queries with only an admission. Resolves to their number.
 */
export async function recovery(rig, mostStranded = Number.POSITIVE_INFINITY) {
  await eventually(async () => (await activeSlots(rig)) === 1);
  await eventually(() => rig.engines().length <= SLOTS);
  const { stranded } = await eventually(async () => {
    // This handle may not have noticed yet that the store restarted.
    const counts = await countReceipts(rig.state).catch(() => undefined);
    const stranded = counts && counts.admissions - counts.releases - counts.failures;
    return stranded <= mostStranded && { stranded };
  });
  return stranded;
}

/** Checks a stopped deployment's store, opened afresh, against all that its callers saw. */
export async function audit(rig) {
  const state = await rig.store.open();
  if (state.dialect === "sqlite") {
    const [{ integrity_check }] = await state.read({ sql: "PRAGMA integrity_check" });
    assert.equal(integrity_check, "ok");
  }
  const receipts = await state.read({
    sql: "SELECT query_id, attempt_id, kind, outcome, result_rows FROM weir.receipts ORDER BY stage",
  });
  const histories = new Map();
  for (const receipt of receipts) {
    histories.set(receipt.query_id, [...(histories.get(receipt.query_id) ?? []), receipt]);
  }
  for (const [queryId, history] of histories) {
    const kinds = history.map(({ kind }) => kind.replace("admin_sql_", "")).join(" ");
    assert.match(kinds, /^admission( release| failure)?$/, `${queryId} has ${kinds}`);
  }
  for (const [queryId, rows] of rig.delivered) {
    const { kind, result_rows } = histories.get(queryId)?.[1] ?? {};
    assert.deepEqual([queryId, kind, result_rows], [queryId, "admin_sql_release", BigInt(rows)]);
  }
  for (const [subjectId, releases] of rig.releasesAtRevocation) {
    const now = await state.transaction((session) => releasesOf(session, subjectId));
    assert.equal(now, releases, "a result was released after a revocation");
  }
  await auditEvidence(state, receipts);
  return [...histories.values()].map(([, end]) => end?.outcome ?? "admission only");
}

/** An hour later, every admitted attempt has an outcome, and counts once in each rollup. */
async function auditEvidence(state, receipts) {
  const later = { ...systemClock, now: () => systemClock.now() + HOUR };
  await using recorder = startRecorder(state, later, { tenant: "default" });
  const attempts = await eventually(async () => {
    const rows = await recorder.read("executions");
    return rows.every(({ outcome }) => outcome !== "in_progress") && rows;
  });
  const known = new Set(attempts.map(({ attempt_id }) => attempt_id));
  assert.deepEqual(
    receipts.filter(({ attempt_id }) => !known.has(attempt_id)),
    [],
  );
  await assertRollupsMatchDetail(recorder);
}
