import assert from "node:assert/strict";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { WeirError } from "../../src/errors.ts";
import { OPERATOR, SQL_SCOPE } from "../support/accounts.ts";
import { refused, startInstance } from "../support/deployment.ts";
import { queryCall, rpc } from "../support/http.ts";
import { isRunning } from "../support/processes.ts";
import { ENDLESS } from "../support/series.ts";
import { eventually } from "../support/waiting.ts";
import { activeSlots, assertLogIsJson, countReceipts, releasesOf } from "./invariants.ts";
import { ask, underLoad } from "./traffic.ts";

const RELEASE = "admin_sql_release";
/** Longer than either store waits for a lock or a reply. */
const LONG_OUTAGE_MS = 4300;

/** It has a minute, which is longer than any check waits, so only a cancellation can end it. */
const ENDLESS_REPORT = rpc("tools/call", {
  name: "data__query",
  arguments: { sql: ENDLESS, profile: "report" },
});

/** Stops the server under load, with one engine stuck in SQLite, and starts another. */
async function stopServer(rig, signal) {
  // An orderly stop waits two seconds for such a query, so only some of those have one.
  const stuck = (signal === "SIGKILL" || rig.random.chance(0.15)) && ask(rig, ENDLESS_REPORT);
  if (stuck) await eventually(async () => (await activeSlots(rig)) === 2);
  const engines = rig.engines();
  await underLoad(rig, async () => {
    const { code, stderr } = await rig.server.stop(signal);
    if (signal === "SIGTERM") assert.equal(code, 0, stderr.slice(-2000));
  });
  await stuck;
  assertLogIsJson(rig.server);
  await rig.serve();
  await eventually(() => !engines.some(isRunning));
}

/** Runs `work` under load, through which no caller may lose its connection. */
async function whileServing(rig, work, token = rig.token) {
  const outcomes = await underLoad(rig, work, token);
  assert.ok(!outcomes.has("disconnected"), "the server dropped a connection");
}

const outage = (method) => (rig) => {
  const isLong = rig.random.chance(rig.longOutages);
  const ms = isLong ? LONG_OUTAGE_MS : rig.random.between(20, 250);
  return whileServing(rig, () => rig.stores[method](rig, () => sleep(ms)));
};

function killEngine(rig) {
  const engine = rig.random.pick(rig.engines());
  return whileServing(rig, async () => {
    process.kill(engine, "SIGKILL");
    await sleep(rig.random.between(0, 100));
  });
}

function disconnect(rig) {
  const { between, pick, several } = rig.random;
  const messages = [ENDLESS_REPORT, queryCall("SELECT count(*) FROM live_items")];
  const leave = () => {
    // `AbortSignal.any` holds its sources weakly, so a timeout signal could be collected unfired.
    const leaving = new AbortController();
    setTimeout(() => leaving.abort(), between(1, 40));
    return ask(rig, pick(messages), { signal: leaving.signal });
  };
  return whileServing(rig, () => Promise.all(several(1, 4, leave)));
}

async function loseAcknowledgement(rig) {
  const before = await countReceipts(rig.state);
  await (rig.stores.relay ? loseOnTheWire : loseInTheDriver)(rig);
  const { admissions, releases, failures } = before;
  const expected = { admissions: admissions + 1n, releases: releases + 1n, failures };
  assert.deepEqual(await countReceipts(rig.state), expected);
}

async function loseOnTheWire(rig) {
  const lost = rig.stores.relay.loseReplyTo(RELEASE);
  assert.equal((await ask(rig, queryCall("SELECT 1"))).outcome, "unavailable");
  assert.ok((await lost).includes("COMMIT"));
}

/** A file has no wire to cut, so a second instance gets a store that rejects after committing. */
async function loseInTheDriver(rig) {
  const state = await rig.store.open();
  const commit = state.write.bind(state);
  state.write = async (statements, options) => {
    const results = await commit(statements, options);
    if (statements[0].args?.includes(RELEASE)) throw new WeirError("state_unavailable");
    return results;
  };
  await using instance = await startInstance(rig.configFile, rig.token, { openState: () => state });
  await refused(instance.query("SELECT 1", { profile: "report" }), "unavailable");
}

/** Counts the account's releases inside the revoking transaction, which is as late as can be. */
async function revoke(rig) {
  const { id, name, tokenId, token } = await (await rig.access()).member("admin", SQL_SCOPE);
  const { accounts, grants, tokens } = await rig.access({
    read: (statement) => rig.state.read(statement),
    transaction: (work) =>
      rig.state.transaction(async (session) => {
        const result = await work(session);
        rig.releasesAtRevocation.set(id, await releasesOf(session, id));
        await sleep(rig.random.between(0, 20));
        return result;
      }),
  });
  const revocation = rig.random.pick([
    () => tokens.revoke(OPERATOR, tokenId),
    () => grants.revoke(OPERATOR, id),
    () => accounts.disable(OPERATOR, name),
  ]);
  await whileServing(rig, revocation, token);
  const { outcome } = await ask(rig, queryCall("SELECT 1"), { token });
  assert.match(outcome, /^(access_denied|unauthenticated)$/);
}

/**
 * Each fault, which heals before `inject` resolves. Only one that `mayStrand` can leave a query
 * with an admission receipt and no other.
 */
export const FAULTS = [
  { name: "SIGKILL of the server", inject: (rig) => stopServer(rig, "SIGKILL"), mayStrand: true },
  { name: "SIGTERM of the server", inject: (rig) => stopServer(rig, "SIGTERM") },
  { name: "SIGKILL of an engine", inject: killEngine },
  { name: "full state store", inject: outage("fillState"), mayStrand: true },
  { name: "locked state store", inject: outage("lockState"), mayStrand: true },
  { name: "unreachable state store", inject: outage("cutOffState"), mayStrand: true },
  { name: "lost acknowledgement", inject: loseAcknowledgement },
  { name: "restarting source", inject: outage("restartSource") },
  { name: "callers that disconnect", inject: disconnect },
  { name: "revocation", inject: revoke },
];
