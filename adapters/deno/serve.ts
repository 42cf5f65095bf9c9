import type { Weir } from "../../src/weir.ts";
import {
  DEFAULT_HOST,
  DEFAULT_PORT,
  DRAIN_MS,
  hostName,
  type Listening,
  type ListenOptions,
  listenFailure,
} from "../listening.ts";

interface DenoServer {
  readonly addr: { readonly port: number };
  shutdown(): Promise<void>;
}

/** The part of Deno's API in use, declared here so that `tsc` can build this file too. */
declare const Deno: {
  serve(
    options: { hostname: string; port: number; onListen(): void },
    handler: (request: Request, info: { remoteAddr: { hostname?: string } }) => Promise<Response>,
  ): DenoServer;
};

/** Serves `weir` over HTTP with `Deno.serve`. Rejects with a `SetupError` if it cannot listen. */
export async function serve(
  weir: Pick<Weir, "fetch">,
  { host = DEFAULT_HOST, port = DEFAULT_PORT, ownsProcess }: ListenOptions = {},
): Promise<Listening> {
  if (ownsProcess) hideAbortNotice();
  let server: DenoServer;
  try {
    server = Deno.serve({ hostname: host, port, onListen() {} }, (request, { remoteAddr }) =>
      weir.fetch(request, { address: remoteAddr.hostname }),
    );
  } catch (error) {
    throw listenFailure(error, host, port);
  }
  let closing: Promise<void> | undefined;
  return {
    url: `http://${hostName(host)}:${server.addr.port}`,
    close: () => (closing ??= drain(server)),
  };
}

/**
 * Only `request.signal` tells of a disconnect, and reading it makes Deno warn that it also aborts
 * after a success. Weir allows for that, and the notice would break a log of JSON lines.
 */
function hideAbortNotice(): void {
  const { warn } = console;
  console.warn = (...parts) => {
    if (!String(parts[0]).startsWith("Deno.serve: request.signal aborts")) warn(...parts);
  };
}

function drain(server: DenoServer): Promise<void> {
  return new Promise((resolve, reject) => {
    const limit = setTimeout(resolve, DRAIN_MS);
    server
      .shutdown()
      .then(resolve, reject)
      .finally(() => clearTimeout(limit));
  });
}
