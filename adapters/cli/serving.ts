import { createWeir, type WeirOptions } from "../../src/weir.ts";
import { hostName, isEveryAddress, type ListenOptions } from "../listening.ts";
import { jsonLog } from "./json-log.ts";
import { exitWithin, whenAborted } from "./stop-signal.ts";

export interface Serving extends ListenOptions {
  /** Listens on any free port if the usual one is taken. */
  readonly orAnyPort?: boolean;
  readonly stop: AbortSignal;
  readonly onListening?: (url: string) => void;
}

const EXIT_MS = 500;

/** Runs a Weir that has the process to itself, on either runtime, until it is told to stop. */
export async function serveUntilStopped(options: WeirOptions, serving: Serving): Promise<void> {
  const { host, port, stop } = serving;
  const { log, flush } = jsonLog();
  const hosts = [...options.config.hosts];
  if (host && !isEveryAddress(host)) hosts.push(hostName(host));
  const { serve } = await ("Deno" in globalThis
    ? import("../deno/serve.ts")
    : import("../node/serve.ts"));
  const weir = await createWeir({ ...options, config: { ...options.config, hosts }, log });
  try {
    const address = { host, port, ownsProcess: true };
    const server = await serve(weir, address).catch((error: unknown) => {
      if (serving.orAnyPort) return serve(weir, { ...address, port: 0 });
      throw error;
    });
    log({ level: "info", event: "listening", url: server.url });
    if (host && isEveryAddress(host) && hosts.length === 0) {
      const advice = "Only loopback names are accepted. Add the public name to hosts in weir.yaml.";
      log({ level: "warn", event: "no_public_host", advice });
    }
    serving.onListening?.(server.url);
    await whenAborted(stop);
    await Promise.all([server.close(), weir.close()]);
    log({ level: "info", event: "stopped" });
  } finally {
    await weir.close();
    flush();
    exitWithin(EXIT_MS);
  }
}
