import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { fieldNames } from "../../test/support/callers.ts";
import { runJson, serveCli } from "../../test/support/cli.ts";
import { editConfig } from "../../test/support/deployment.ts";
import { engineProcesses } from "../../test/support/processes.ts";
import { mcpEndpoint } from "./mcp-endpoint.ts";
import { sum } from "./statistics.ts";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));
export const builtFile = (path: string) => join(ROOT, "dist", path);
const BIN = builtFile("adapters/cli/main.js");

/** The built `weir` command on each runtime. */
export const BUILT = { node: [process.execPath, BIN], deno: ["deno", "run", "--allow-all", BIN] };

/** A scratch folder beside the project, since the temporary folder may not be on a real disk. */
export function diskFolder() {
  const path = mkdtempSync(join(ROOT, ".bench-"));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

export interface WeirSetup {
  readonly source: string;
  readonly state?: string;
  readonly runtime?: keyof typeof BUILT;
  readonly config?: Record<string, unknown>;
}

/** Runs `weir init` and `weir serve` from the build, as a user would, in a new folder under `parent`. */
export async function serveBuilt(parent: string, setup: WeirSetup) {
  const { source, state, runtime = "node", config = {} } = setup;
  const cwd = mkdtempSync(join(parent, "weir-"));
  const options = { cwd, command: BUILT[runtime] };
  const flags = [
    "--source",
    source,
    "--admin",
    "admin@example.com",
    ...(state ? ["--state", state] : []),
  ];
  const { token } = await runJson(["init", ...flags], options);
  editConfig(join(cwd, "weir.yaml"), config);
  const startedAt = performance.now();
  const server = await serveCli(["serve"], options);
  const endpoint = mcpEndpoint(`${server.url}/mcp/admin`, token);
  await endpoint.call("data__query", { sql: "SELECT 1" });
  const readyMs = performance.now() - startedAt;
  const pids = [server.child.pid, ...engineProcesses(server.child.pid)];
  return {
    cwd,
    token,
    server,
    call: endpoint.call,
    /** From starting the process to the answer to its first query. */
    readyMs,
    /** Adds every field of the configured datasets to the administrator's grant. */
    async grantDatasets() {
      const datasets = Object.entries(config.datasets).map(([dataset, definition]) => ({
        dataset,
        fields: fieldNames(definition),
      }));
      const scope = { capabilities: ["discover", "query", "admin_sql"], datasets };
      writeFileSync(join(cwd, "scope.json"), JSON.stringify(scope));
      await runJson(["grant", "set", "admin@example.com", "--file", "scope.json"], options);
    },
    residentBytes: () => memory(pids, "VmRSS"),
    /** An engine's part is its peak since its latest query began. */
    peakResidentBytes: () => memory(pids, "VmHWM"),
    async [Symbol.asyncDispose]() {
      endpoint.close();
      await server.stop();
    },
  };
}

/** A figure that Linux keeps of each process, summed over a server and its first engines. */
export function memory(pids: readonly number[], field: string): number {
  const kibibytes = pids.map((id) => {
    const status = readFileSync(`/proc/${id}/status`, "utf8");
    return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]);
  });
  return sum(kibibytes) * 1024;
}
