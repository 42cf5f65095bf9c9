import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

/** The ids of the live engine processes that `parent` started. */
export function engineProcesses(parent) {
  return execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" })
    .split("\n")
    .map((line) => /^\s*(\d+)\s+(\d+)\s.*engine[/\\]child\.[jt]s/.exec(line))
    .filter((match) => match && Number(match[2]) === parent)
    .map((match) => Number(match[1]));
}

/** Whether a process exists and is not a zombie. */
export function isRunning(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" }).includes("Z");
  } catch {
    return false;
  }
}

/** Polls until `check` gives something truthy, and returns that. */
export async function eventually(check, timeoutMs = 30_000) {
  for (const giveUpAt = Date.now() + timeoutMs; Date.now() < giveUpAt; await sleep(20)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`never came true: ${check}`);
}
