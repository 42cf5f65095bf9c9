import { execFileSync } from "node:child_process";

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
