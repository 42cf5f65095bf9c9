import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { clientConfiguration } from "../../clients/client-configuration.ts";
import { buildDemo } from "../../demo/build-demo.ts";
import { loadOptions } from "../../deployment/load-options.ts";
import { type OutputOptions, print } from "../output.ts";
import { withProgress } from "../progress.ts";
import { serveUntilStopped } from "../serving.ts";
import { stopSignal } from "../stop-signal.ts";

export async function demo(flags: OutputOptions & { readonly port?: number }): Promise<void> {
  const stop = stopSignal("SIGHUP");
  const folder = mkdtempSync(join(tmpdir(), "weir-demo-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const { configFile, email, password, token, serviceToken } = await withProgress(
    "Building the sample data",
    () => buildDemo(folder),
  );

  const onListening = (url: string) =>
    print(flags, { url, email, password, token }, [
      `The Weir demo is listening on ${url}`,
      "",
      `  Email     ${email}`,
      `  Password  ${password}`,
      `  Config    ${configFile}`,
      "",
      "Paste this into your MCP client's configuration:",
      "",
      ...clientConfiguration(url, token),
      "",
      `To see what a scoped service account sees, use ${url}/mcp with:`,
      `  ${serviceToken}`,
      "",
      "Ctrl-C stops the demo and removes its data.",
    ]);
  // An empty environment, so that WEIR_SOURCE and WEIR_STATE never point the demo at real stores.
  const options = await loadOptions({ config: configFile, env: {} });
  const { port } = flags;
  await serveUntilStopped(options, { port, orAnyPort: port === undefined, stop, onListening });
}
