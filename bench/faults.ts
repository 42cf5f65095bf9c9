/** Injects faults into the built server on both state stores, and fails if an invariant breaks. */

import { parseArgs } from "node:util";
import { runFaults, STORES } from "../test/faults/driver.ts";
import { BUILT } from "./support/built-weir.ts";

const { values } = parseArgs({
  options: {
    faults: { type: "string", default: "600" },
    seed: { type: "string", default: "1" },
    store: { type: "string", multiple: true, default: Object.keys(STORES) },
    deno: { type: "boolean" },
  },
});
const runtime = values.deno ? "deno" : "node";

for (const store of values.store) {
  const startedAt = performance.now();
  const { injected, calls, receipts } = await runFaults({
    store,
    count: Number(values.faults),
    seed: Number(values.seed),
    command: BUILT[runtime],
    longOutages: 0.05,
  });
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  console.log(`${values.faults} faults on ${store} and ${runtime}, in ${seconds} s: all held.`);
  console.log({ injected, calls, receipts });
}
