import process from "node:process";

const { WEIR_TEST_SEED, WEIR_TEST_RUNS } = process.env;

/** The settings of a random test: fixed, unless the environment asks for another or a longer search. */
export function seeded(seed, runs = 100) {
  return { seed: Number(WEIR_TEST_SEED ?? seed), numRuns: Number(WEIR_TEST_RUNS ?? runs) };
}

/** A small seeded generator: the same seed gives the same choices on every runtime. */
export function seededRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b9);
  const fraction = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const between = (low, high) => low + Math.floor(fraction() * (high - low + 1));
  const pick = (choices) => choices[between(0, choices.length - 1)];
  return {
    between,
    pick,
    chance: (probability) => fraction() < probability,
    /** Calls `make` between `low` and `high` times. */
    several: (low, high, make) => Array.from({ length: between(low, high) }, (_, i) => make(i)),
    /** Calls one of the `[weight, make]` pairs. */
    weighted: (choices) => pick(choices.flatMap(([weight, make]) => Array(weight).fill(make)))(),
  };
}
