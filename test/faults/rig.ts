import { mkdirSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { initDeployment } from "../../adapters/deployment/init-deployment.ts";
import { systemClock } from "../../src/clock.ts";
import { serveCli } from "../support/cli.ts";
import { editConfig } from "../support/deployment.ts";
import { engineProcesses } from "../support/processes.ts";
import { accessOn, storeAt } from "../support/state.ts";

export const SLOTS = 2;

/** A write past a file-size limit then fails, where it would otherwise kill the process. */
const IGNORING_XFSZ = ["sh", "-c", 'trap "" XFSZ; exec "$@"', "sh"];

/**
 * A deployment served by `weir serve` in a process of its own, and a second handle on its state
 * store. It also keeps what the callers have seen. Use it with `await using`.
 */
export async function startRig({ folder, stores, random, command }) {
  const { source, state } = stores;
  const admin = "admin@example.com";
  const { token, configFile } = await initDeployment({ folder, source, state, admin, env: {} });
  editConfig(configFile, { slots: SLOTS });
  const temporary = privateTemporaryFolder(folder);
  const store = storeAt(stores.address);
  const rig = {
    folder,
    temporary,
    configFile,
    token,
    stores,
    random,
    store,
    state: await store.open(),
    server: null,
    /** The row count of each delivered result, by query id. */
    delivered: new Map(),
    /** How many calls ended in each way. */
    outcomes: {},
    /** For each revoked account, how many releases it had when the revocation committed. */
    releasesAtRevocation: new Map(),
    engines: () => engineProcesses(rig.server.child.pid),
    /** Access control as another instance has it. `through` stands in for its state store. */
    access: (through = rig.state) => accessOn(store, { state: through, clock: systemClock }),
    async serve() {
      const options = { cwd: folder, env: { TMPDIR: temporary } };
      rig.server = await serveCli(["serve"], {
        ...options,
        command: [...IGNORING_XFSZ, ...command],
      });
    },
    async [Symbol.asyncDispose]() {
      await rig.server?.stop("SIGKILL");
      await store[Symbol.asyncDispose]();
    },
  };
  await rig.serve();
  return rig;
}

/** It shares only the TypeScript loader's cache, without which each start would take seconds. */
function privateTemporaryFolder(parent) {
  const path = join(parent, "tmp");
  const cache = `tsx-${process.getuid()}`;
  mkdirSync(path);
  mkdirSync(join(tmpdir(), cache), { recursive: true });
  symlinkSync(join(tmpdir(), cache), join(path, cache));
  return path;
}
