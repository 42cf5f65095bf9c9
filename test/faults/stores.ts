/** A source and a state store of each kind, with the ways in which each can really fail. */

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { connect } from "../../adapters/postgres/connection.ts";
import { writeSqlite } from "../support/deployment.ts";
import { startCluster } from "../support/postgres.ts";
import { relayTo } from "../support/relay.ts";
import { series } from "../support/series.ts";

export const ITEMS = 2000;

/** A view is never retained, so each query of it reads the source. */
const SCHEMA = `
  CREATE TABLE items (id INTEGER PRIMARY KEY, units INTEGER);
  ${series(ITEMS)}
  INSERT INTO items SELECT i, 2 * i FROM n;
  CREATE VIEW live_items AS SELECT id, units FROM items;`;

/** From then on, the process's writes beyond that offset of any file fail as on a full disk. */
function limitFileSize(pid, bytes, user = {}) {
  try {
    execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`], { ...user, stdio: "pipe" });
  } catch (error) {
    if (!/No such process/.test(error.stderr)) throw error;
  }
}

/** Each method is a fault that lasts until `during()` resolves. */
export function sqliteStores(folder) {
  const source = join(folder, "source.db");
  const stateFolder = join(folder, "state");
  const path = join(stateFolder, "state.db");
  mkdirSync(stateFolder);
  writeSqlite(source, SCHEMA);
  return {
    source,
    state: path,
    address: { kind: "sqlite", path },

    async fillState({ random, server, engines }, during) {
      limitFileSize(server.child.pid, random.between(0, statSync(`${path}-wal`).size >> 4));
      await during();
      // An engine that started meanwhile has inherited the limit.
      for (const pid of [server.child.pid, ...engines()]) limitFileSize(pid, "unlimited");
    },
    lockState: ({ state }, during) => state.transaction(during),
    async cutOffState(_rig, during) {
      renameSync(stateFolder, `${stateFolder}.away`);
      await during();
      renameSync(`${stateFolder}.away`, stateFolder);
    },
    async restartSource(_rig, during) {
      renameSync(source, `${source}.old`);
      await during();
      copyFileSync(`${source}.old`, `${source}.new`);
      renameSync(`${source}.new`, source);
      rmSync(`${source}.old`);
    },
    [Symbol.asyncDispose]: async () => {},
  };
}

/** As {@link sqliteStores}, on two clusters. The server reaches its state store through a relay. */
export async function postgresStores() {
  const [source, state] = await Promise.all([startCluster(), startCluster()]);
  const relay = await relayTo(state.url);
  const owner = await connect(source.url);
  await owner.query(SCHEMA);
  await owner.end();
  const { uid, gid } = statSync(state.socketFolder);
  return {
    source: source.url,
    state: relay.url,
    address: { kind: "postgres", url: state.url },
    relay,

    /** A backend that cannot write its log panics, and the cluster goes through crash recovery. */
    async fillState(rig, during) {
      const backends = await rig.state.read({
        sql: "SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend'",
      });
      for (const { pid } of backends) limitFileSize(pid, 0, { uid, gid });
      await during();
      for (const { pid } of backends) limitFileSize(pid, "unlimited", { uid, gid });
    },
    lockState: (rig, during) =>
      rig.state.transaction(async (session) => {
        await session.run({ sql: "LOCK TABLE weir.receipts" });
        await during();
      }),
    async cutOffState({ random }, during) {
      const manner = random.pick(["silent", "refusing", "restarting"]);
      if (manner === "restarting") return state.restart();
      relay[manner] = true;
      if (relay.refusing) relay.dropConnections();
      await during();
      relay[manner] = false;
      relay.dropConnections();
    },
    restartSource: () => source.restart(),
    async [Symbol.asyncDispose]() {
      await relay[Symbol.asyncDispose]();
      await Promise.all([source.stop(), state.stop()]);
    },
  };
}
