import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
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

/** Longer than a proxy's usual minute, so that it never reuses a connection as it closes. */
const KEEP_ALIVE_MS = 75_000;
const REQUEST_TIMEOUT_MS = 30_000;
const IDLE_SWEEP_MS = 20;

/** Serves `weir` over HTTP with `node:http`. Rejects with a `SetupError` if it cannot listen. */
export async function serve(
  weir: Pick<Weir, "fetch">,
  { host = DEFAULT_HOST, port = DEFAULT_PORT, ownsProcess = false }: ListenOptions = {},
): Promise<Listening> {
  const listener = getRequestListener(
    (request, { incoming }) => weir.fetch(request, { address: incoming.socket.remoteAddress }),
    { overrideGlobalObjects: ownsProcess },
  );
  const timeouts = { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: REQUEST_TIMEOUT_MS };
  const server = createServer(timeouts, listener);
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw listenFailure(error, host, port);
  }
  let closing: Promise<void> | undefined;
  return {
    url: `http://${hostName(host)}:${(server.address() as AddressInfo).port}`,
    close: () => (closing ??= drain(server)),
  };
}

async function drain(server: Server): Promise<void> {
  // `close` alone leaves a kept-alive connection open after its last response.
  const sweep = setInterval(() => server.closeIdleConnections(), IDLE_SWEEP_MS);
  const limit = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(sweep);
  clearTimeout(limit);
}
