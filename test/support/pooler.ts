import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { changeUrl, freePort, serverFolder } from "./postgres.ts";

/** PgBouncer in transaction mode, with two connections to a `startCluster()`. Use `await using`. */
export async function startPooler(cluster) {
  const port = await freePort();
  const settings = [
    "[databases]",
    `* = host=127.0.0.1 port=${cluster.port} user=postgres`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = any",
    "pool_mode = transaction",
    "default_pool_size = 2",
    "server_round_robin = 1",
  ];
  const folder = serverFolder({ "pgbouncer.ini": `${settings.join("\n")}\n` });
  const stdio = ["ignore", "ignore", "pipe"];
  const child = spawn(...folder.command("pgbouncer", ["pgbouncer.ini"], { stdio }));
  const exited = once(child, "close");
  let log = "";
  const ready = new Promise((resolve) => {
    child.stderr.on("data", (text) => {
      log += text;
      if (log.includes("process up")) resolve(true);
    });
  });
  assert.equal(await Promise.race([ready, exited]), true, log);
  return {
    url: changeUrl(cluster.url, { port }),
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await exited;
      rmSync(folder.path, { recursive: true, force: true });
    },
  };
}
