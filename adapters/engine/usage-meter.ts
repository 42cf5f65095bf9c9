import { openSync, readSync, writeSync } from "node:fs";
import process from "node:process";
import type { EngineUsage } from "../../src/snapshot/job.ts";

/** Starts measuring one job, and returns the function that ends the measurement. */
export type UsageMeter = () => () => EngineUsage;

/** Measures this process's CPU time and peak memory. Only one job runs in it at a time. */
export function usageMeter(): UsageMeter {
  const peak = kernelPeak();
  return () => {
    const cpuBefore = cpuMicroseconds();
    peak?.reset();
    return () => {
      const cpu = cpuMicroseconds() - cpuBefore;
      return {
        cpuNs: cpu > 0 ? Math.round(cpu * 1000) : null,
        peakResidentBytes: peak ? peak.read() : process.memoryUsage.rss(),
        peakQuality: peak ? "exact" : "lower_bound",
      };
    };
  };
}

function cpuMicroseconds(): number {
  const { user, system } = process.cpuUsage();
  return user + system;
}

/** Linux keeps a high-water mark of resident memory, which a process may reset. */
function kernelPeak() {
  try {
    const control = openSync("/proc/self/clear_refs", "w");
    const status = openSync("/proc/self/status", "r");
    const buffer = new Uint8Array(2048);
    const decoder = new TextDecoder();
    const peak = {
      reset: () => writeSync(control, "5"),
      read() {
        const text = decoder.decode(
          buffer.subarray(0, readSync(status, buffer, 0, buffer.length, 0)),
        );
        const kibibytes = /^VmHWM:\s*(\d+) kB/m.exec(text)?.[1];
        return kibibytes ? Number(kibibytes) * 1024 : null;
      },
    };
    peak.reset();
    return peak.read() === null ? undefined : peak;
  } catch {
    return undefined;
  }
}
