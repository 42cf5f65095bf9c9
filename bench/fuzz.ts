/** Fuzzes everything that Weir parses or walks, and fails if it finds a fault. */

import process from "node:process";
import { parseArgs } from "node:util";
import { runFuzz } from "../test/fuzz/driver.ts";

const { values } = parseArgs({
  options: {
    inputs: { type: "string", default: "100000" },
    seed: { type: "string", default: "1" },
    first: { type: "string", default: "0" },
  },
});

const startedAt = performance.now();
const { findings, outcomes } = await runFuzz({
  count: Number(values.inputs),
  seed: Number(values.seed),
  first: Number(values.first),
});
const seconds = Math.round((performance.now() - startedAt) / 1000);
console.log(outcomes);
for (const { target, number, input, error } of findings) {
  console.log(`\nInput ${number} (${target}): ${input}\n${error}`);
}
console.log(`${values.inputs} inputs in ${seconds} s: ${findings.length} findings.`);
if (findings.length > 0) process.exitCode = 1;
