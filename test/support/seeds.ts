import process from "node:process";

const { WEIR_TEST_SEED, WEIR_TEST_RUNS } = process.env;

/** The settings of a random test: fixed, unless the environment asks for another or a longer search. */
export function seeded(seed, runs = 100) {
  return { seed: Number(WEIR_TEST_SEED ?? seed), numRuns: Number(WEIR_TEST_RUNS ?? runs) };
}
