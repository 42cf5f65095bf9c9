import { median } from "./statistics.ts";

type Work = (round: number) => Promise<unknown>;

/**
 * The median milliseconds of each piece of work, over `rounds` or `seconds`, whichever is more.
 * They take turns, in alternating order, so that a drift in the machine's speed touches all alike.
 */
export async function timeInTurns(works: readonly Work[], rounds: number, seconds = 0) {
  const turns = works.map((work) => ({ work, times: [] as number[] }));
  const end = performance.now() + seconds * 1000;
  for (let round = 0; round < rounds || performance.now() < end; round++) {
    for (const { work, times } of round % 2 ? turns.toReversed() : turns) {
      const startedAt = performance.now();
      await work(round);
      times.push(performance.now() - startedAt);
    }
  }
  return turns.map(({ times }) => median(times));
}

/** The median milliseconds of `work` over `rounds`. */
export async function medianMs(rounds: number, work: Work): Promise<number> {
  return (await timeInTurns([work], rounds))[0];
}
