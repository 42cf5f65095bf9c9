import { once } from "node:events";
import { connect, createServer } from "node:net";
import { changeUrl } from "./postgres.ts";

/**
 * Stands between clients and the PostgreSQL server at `url`. While `silent` it passes nothing on
 * and closes nothing; while `refusing` it drops new connections. Use it with `await using`.
 */
export async function relayTo(url) {
  const { hostname, port } = new URL(url);
  const sockets = new Set();
  let trap = null;

  const server = createServer((client) => {
    if (relay.refusing) return client.destroy();
    const upstream = connect(Number(port), hostname);
    let onReply = (bytes) => client.write(bytes);
    client.on("data", (bytes) => {
      if (relay.silent) return;
      if (trap && bytes.includes(trap.marker)) {
        const { sprung } = trap;
        trap = null;
        onReply = (reply) => {
          client.destroy();
          sprung(reply);
        };
      }
      upstream.write(bytes);
    });
    upstream.on("data", (bytes) => relay.silent || onReply(bytes));
    for (const [socket, peer] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket.setNoDelay());
      socket.on("error", () => {});
      socket.on("close", () => {
        sockets.delete(socket);
        peer.destroy();
      });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const relay = {
    silent: false,
    refusing: false,
    url: changeUrl(url, { hostname: "127.0.0.1", port: server.address().port }),
    dropConnections() {
      for (const socket of sockets) socket.destroy();
    },
    /** Passes on the next request that holds `marker`, and drops its connection at the reply. */
    loseReplyTo: (marker) =>
      new Promise((sprung) => {
        trap = { marker, sprung };
      }),
    async [Symbol.asyncDispose]() {
      relay.dropConnections();
      await once(server.close(), "close");
    },
  };
  return relay;
}
