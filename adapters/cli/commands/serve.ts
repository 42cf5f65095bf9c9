import { loadOptions } from "../../deployment/load-options.ts";
import type { DeploymentFlags } from "../deployment-flags.ts";
import { print } from "../output.ts";
import { serveUntilStopped } from "../serving.ts";
import { stopSignal } from "../stop-signal.ts";

interface ServeFlags extends DeploymentFlags {
  readonly host: string;
  readonly port: number;
  readonly ui: boolean;
}

export async function serve(flags: ServeFlags): Promise<void> {
  const { config, host, port, ui } = flags;
  const stop = stopSignal();
  const onListening = (url: string) =>
    print(flags, { url }, [
      `Weir is listening on ${url}`,
      `  Administrators  ${url}/mcp/admin`,
      `  Other accounts  ${url}/mcp`,
    ]);
  const options = await loadOptions({ config });
  await serveUntilStopped({ ...options, ui }, { host, port, stop, onListening });
}
