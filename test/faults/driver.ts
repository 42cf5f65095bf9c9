import assert from "node:assert/strict";
import { WEIR } from "../support/cli.ts";
import { scratchFolder } from "../support/deployment.ts";
import { tally } from "../support/labels.ts";
import { isRunning } from "../support/processes.ts";
import { seededRandom } from "../support/seeds.ts";
import { eventually } from "../support/waiting.ts";
import { FAULTS } from "./faults.ts";
import { assertLogIsJson, audit, filesOf, recovery } from "./invariants.ts";
import { startRig } from "./rig.ts";
import { postgresStores, sqliteStores } from "./stores.ts";

export const STORES = { sqlite: sqliteStores, postgres: postgresStores };

/**
 * Injects `count` faults into one deployment, each kind as often as the others, and fails at the
 * first broken invariant. The seed fixes the faults, their order and their delays, but not what
 * the server is doing at that instant. `longOutages` is the share that outlast the store's patience.
 */
export async function runFaults({ store, count, seed, command = WEIR, longOutages = 0 }) {
  const random = seededRandom(seed);
  await using folder = scratchFolder();
  await using stores = await STORES[store](folder.path);
  await using rig = await startRig({ folder: folder.path, stores, random, command });
  rig.longOutages = longOutages;
  const files = filesOf(rig);
  const injected = {};
  const deck = [];
  let stranded = await recovery(rig);

  for (let number = 1; number <= count; number++) {
    if (deck.length === 0) deck.push(...FAULTS);
    const [{ name, inject, mayStrand }] = deck.splice(random.between(0, deck.length - 1), 1);
    try {
      await inject(rig);
      stranded = await recovery(rig, mayStrand ? undefined : stranded);
      assert.deepEqual(filesOf(rig), files);
    } catch (cause) {
      const log = rig.server.output.stderr.slice(-1500);
      throw new Error(`Fault ${number} of seed ${seed} on ${store}: ${name}\n${log}`, { cause });
    }
    tally(injected, name);
  }

  const engines = rig.engines();
  assert.equal((await rig.server.stop("SIGTERM")).code, 0);
  assertLogIsJson(rig.server);
  await eventually(() => !engines.some(isRunning));
  const receipts = {};
  for (const outcome of await audit(rig)) tally(receipts, outcome);
  return { injected, calls: rig.outcomes, receipts };
}
