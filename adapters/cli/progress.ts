import process from "node:process";

const CLEAR_LINE = "\r\x1b[K";

/** Shows `activity` and the seconds it has taken while `work` runs, on a terminal only. */
export async function withProgress<Result>(
  activity: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const { stderr, env } = process;
  if (!stderr.isTTY || env.TERM === "dumb") return work();
  let seconds = 0;
  stderr.write(`${activity}…`);
  const ticker = setInterval(() => stderr.write(`${CLEAR_LINE}${activity}… ${++seconds} s`), 1000);
  try {
    return await work();
  } finally {
    clearInterval(ticker);
    stderr.write(CLEAR_LINE);
  }
}
