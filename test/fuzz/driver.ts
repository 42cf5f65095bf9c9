import assert from "node:assert/strict";
import { inspect } from "node:util";
import fc from "fast-check";
import { systemClock } from "../../src/clock.ts";
import { ConfigShape } from "../../src/config/config.ts";
import { readYaml } from "../../src/config/yaml-document.ts";
import { SetupError } from "../../src/errors.ts";
import { compilePolicies } from "../../src/governance/policies.ts";
import { compileRedactions } from "../../src/governance/redaction.ts";
import { compileConfig } from "../../src/services.ts";
import { damagedCopies } from "../support/copy-stream.ts";
import { tally } from "../support/labels.ts";
import { seededRandom } from "../support/seeds.ts";
import { configTexts } from "./config-inputs.ts";
import { rpcBody, semanticRequest, toolCall, typedValueQuery } from "./request-inputs.ts";
import { functionSql, grammarSql, mutatedSql } from "./sql-inputs.ts";
import { startSubject } from "./subject.ts";

/** Many times the deadline that the subject gives a query. */
const HANG_MS = 20_000;

/** Does all that a start does with a config, short of opening what it names. */
function readConfig(text) {
  try {
    const config = readYaml(text, "weir.yaml", ConfigShape).value;
    const { limits } = compileConfig(config, systemClock);
    compilePolicies(config.policies, Object.keys(config.tables));
    compileRedactions(config.redactions, limits.result_cell_bytes);
    return "answered";
  } catch (error) {
    if (error instanceof SetupError) return "SetupError";
    throw error;
  }
}

function decodeCopy(seed) {
  fc.assert(damagedCopies, { seed, numRuns: 1 });
  return "answered";
}

/** For each target, how to make an input and how to try it. Trying throws if it finds a fault. */
function targetsOf({ tables, config, fencedToken, post, call }) {
  const query = (input) => call("data__query", input);
  const semantic = (random) => [
    random.chance(0.2) ? "data__explain_query" : "data__query",
    semanticRequest(random),
    random.pick([undefined, fencedToken]),
  ];
  return {
    "JSON-RPC bodies": [rpcBody, post],
    "tool arguments": [toolCall, (given) => call(...given)],
    "typed values": [typedValueQuery, query],
    "semantic requests": [semantic, (given) => call(...given)],
    "SQL tokens": [(random) => mutatedSql(random, tables), query],
    "SQL trees": [(random) => grammarSql(random, tables), query],
    "SQL functions": [functionSql, query],
    configs: [configTexts(config), readConfig],
    "COPY streams": [(random) => random.between(0, 2 ** 30), decodeCopy],
  };
}

async function withinPatience(work) {
  const startedAt = performance.now();
  let timer = null;
  const hang = new Promise((resolve) => {
    timer = setTimeout(resolve, HANG_MS + 100);
  });
  try {
    const outcome = await Promise.race([work(), hang]);
    assert.ok(performance.now() - startedAt < HANG_MS, "it hung");
    return outcome;
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Tries `count` inputs, taking the targets in turn. An input depends only on the seed and its
 * number, so `first` and a count of one repeat a finding. Resolves to the findings, and to how
 * often each target ended in each way.
 */
export async function runFuzz({ count, seed, first = 0 }) {
  await using subject = await startSubject(seed);
  const targets = Object.entries(targetsOf(subject));
  const outcomes = Object.fromEntries(targets.map(([name]) => [name, {}]));
  const findings = [];
  for (let number = first; number < first + count; number++) {
    const [target, [generate, attempt]] = targets[number % targets.length];
    const input = generate(seededRandom(seed * 10_000_019 + number));
    try {
      tally(outcomes[target], await withinPatience(() => attempt(input)));
    } catch (error) {
      const shown = input instanceof Uint8Array ? `${input}` : input;
      findings.push({
        target,
        number,
        input: inspect(shown, { depth: 8, maxStringLength: 1000, breakLength: Infinity }),
        error: error instanceof assert.AssertionError ? error.message : error.stack,
      });
    }
  }
  return { findings, outcomes };
}
