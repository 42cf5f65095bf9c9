import process from "node:process";
import pg from "pg";
import { SetupError } from "../../src/errors.ts";
import { connectionAdvice } from "./connection-advice.ts";
import { type ConnectionParameters, parseConnectionUrl } from "./connection-url.ts";
import { tlsAttempts } from "./tls-attempts.ts";

const DEFAULT_CONNECT_SECONDS = 10;

/**
 * Connects as libpq would. Rejects with a `SetupError` that says what to do and quotes nothing.
 * If the connection is lost later, the client emits `end` and its queries reject.
 */
export async function connect(url: string): Promise<pg.Client> {
  return (await negotiate(url)).client;
}

/**
 * Settings for a `pg.Pool`. It connects once to find them, because `sslmode=prefer` and `allow`
 * depend on what the server accepts. Rejects like {@link connect}.
 */
export async function clientConfig(url: string): Promise<pg.ClientConfig> {
  const { client, config } = await negotiate(url);
  await client.end();
  return config;
}

async function negotiate(url: string) {
  const parameters = parseConnectionUrl(url, process.env);
  const common = commonConfig(parameters);
  const errors: unknown[] = [];
  for (const ssl of tlsAttempts(parameters)) {
    const direct = ssl && parameters.sslnegotiation === "direct";
    const config = { ...common, ssl, sslnegotiation: direct ? "direct" : "postgres" } as const;
    const client = new pg.Client(config);
    // Without a listener, losing an idle connection would end the process.
    client.on("error", () => {});
    if (parameters.channel_binding === "require") requireChannelBinding(client);
    let reached = false;
    client.connection.once("connect", () => {
      reached = true;
    });
    const startedAt = performance.now();
    try {
      await client.connect();
      return { client, config };
    } catch (error) {
      client.connection.stream.destroy();
      // Not every runtime reports the driver's timeout as one.
      const limit = common.connectionTimeoutMillis || Infinity;
      const timedOut = performance.now() - startedAt > 0.95 * limit;
      errors.push(timedOut ? new Error("timeout expired") : error);
      if (!reached || timedOut) break;
    }
  }
  throw connectionAdvice(errors);
}

function commonConfig(parameters: ConnectionParameters): pg.ClientConfig {
  const port = Number(parameters.port ?? 5432);
  if (!Number.isInteger(port) || port < 1 || port > 65535) {
    throw new SetupError("The PostgreSQL port must be a number from 1 to 65535.");
  }
  const seconds = Number(parameters.connect_timeout ?? DEFAULT_CONNECT_SECONDS);
  if (!(seconds >= 0 && seconds <= 86_400)) {
    throw new SetupError("connect_timeout must be a number of seconds.");
  }
  return {
    host: parameters.host,
    port,
    database: parameters.dbname,
    user: parameters.user,
    password: parameters.password,
    options: parameters.options,
    application_name: parameters.application_name ?? "weir",
    connectionTimeoutMillis: seconds * 1000,
    enableChannelBinding: (parameters.channel_binding ?? "disable") !== "disable",
    keepAlive: true,
    keepAliveInitialDelayMillis: 30_000,
  };
}

/** `pg` binds the channel when the server offers to; this drops a server that asks for less. */
function requireChannelBinding({ connection }: pg.Client): void {
  let bound = false;
  let offered = false;
  connection.on("message", ({ name, mechanisms }: { name: string; mechanisms?: string[] }) => {
    if (bound || !name.startsWith("authentication")) return;
    offered ||= mechanisms?.includes("SCRAM-SHA-256-PLUS") ?? false;
    bound = offered && name === "authenticationSASLFinal";
    if (!offered || !name.startsWith("authenticationSASL")) {
      connection.stream.destroy();
      connection.emit("error", new Error("no channel binding"));
    }
  });
}
