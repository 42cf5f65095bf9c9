import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { freePort } from "../../test/support/postgres.ts";
import { eventually } from "../../test/support/waiting.ts";
import { serveBuilt, type WeirSetup } from "../support/built-weir.ts";
import { mcpEndpoint, type ToolReply } from "../support/mcp-endpoint.ts";

const PACKAGES = ["@bytebase/dbhub@2.1.0", "@toolbox-sdk/server@1.12.0", "node@24"];

/** A row as column name and value. */
export type Row = Record<string, unknown>;

/** A running server that answers SQL over MCP. */
export interface Contender extends AsyncDisposable {
  query(sql: string, profile: string): Promise<{ rows: Row[]; ms: number }>;
  /** Weir only. */
  readonly weir?: Awaited<ReturnType<typeof serveBuilt>>;
}

export function installPeers(folder: string): void {
  if (existsSync(join(folder, "node_modules/@bytebase/dbhub"))) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), "{}");
  execFileSync("npm", ["install", "--silent", ...PACKAGES], { cwd: folder, stdio: "inherit" });
}

export async function startWeir(folder: string, setup: WeirSetup): Promise<Contender> {
  const weir = await serveBuilt(folder, setup);
  return {
    weir,
    async query(sql, profile) {
      const reply = succeeded(await weir.call("data__query", { sql, profile, limit: 100 }));
      const { columns, rows } = JSON.parse(reply.texts[0]);
      const named = (row) => row.map(({ value }, index) => [columns[index].name, value]);
      return { rows: rows.map((row) => Object.fromEntries(named(row))), ms: reply.ms };
    },
    [Symbol.asyncDispose]: () => weir[Symbol.asyncDispose](),
  };
}

export function startDbhub(peers: string, source: string): Promise<Contender> {
  const dsn = source.startsWith("postgres") ? `${source}?sslmode=disable` : `sqlite://${source}`;
  const bin = (name) => join(peers, "node_modules/.bin", name);
  return startPeer(
    (port) => [
      bin("node"),
      bin("dbhub"),
      "--transport",
      "http",
      "--host",
      "127.0.0.1",
      "--port",
      port,
      "--dsn",
      dsn,
    ],
    {},
    ([text]) => JSON.parse(text).data.statements[0].rows,
  );
}

export function startToolbox(peers: string, source: string): Promise<Contender> {
  const url = source.startsWith("postgres") ? new URL(source) : undefined;
  const env = url
    ? {
        POSTGRES_HOST: url.hostname,
        POSTGRES_PORT: url.port,
        POSTGRES_DATABASE: url.pathname.slice(1),
        POSTGRES_USER: url.username,
        POSTGRES_PASSWORD: url.password || "unused",
      }
    : { SQLITE_DATABASE: source };
  // The package's own launcher does not pass signals on, so its binary is started directly.
  const binary = join(
    peers,
    `node_modules/@toolbox-sdk/server-${process.platform}-${process.arch}/bin/toolbox`,
  );
  const flags = ["--prebuilt", url ? "postgres" : "sqlite", "--disable-version-check"];
  return startPeer(
    (port) => [binary, ...flags, "--address", "127.0.0.1", "--port", port],
    env,
    (texts) => texts.map((text) => JSON.parse(text)),
  );
}

async function startPeer(
  command: (port: string) => string[],
  env: object,
  rowsOf: (texts: string[]) => Row[],
): Promise<Contender> {
  const port = String(await freePort());
  const [program, ...args] = command(port);
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: "ignore" });
  const exited = once(child, "exit");
  const endpoint = mcpEndpoint(`http://127.0.0.1:${port}/mcp`);
  await eventually(() => endpoint.call("execute_sql", { sql: "SELECT 1" }).catch(() => false));
  return {
    async query(sql) {
      const { texts, ms } = succeeded(await endpoint.call("execute_sql", { sql }));
      return { rows: rowsOf(texts), ms };
    },
    async [Symbol.asyncDispose]() {
      endpoint.close();
      child.kill("SIGKILL");
      await exited;
    },
  };
}

function succeeded(reply: ToolReply): ToolReply {
  if (reply.isError) throw new Error(reply.texts.join(": "));
  return reply;
}
