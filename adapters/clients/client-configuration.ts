// The portal bundles this file, so it must not import a runtime's modules.

import type { Role } from "../../src/access/authority.ts";

/** The MCP clients that Weir writes a configuration for. `key` is where a file lists its servers. */
export const CLIENTS = [
  { title: "Claude Code", file: ".mcp.json", key: "mcpServers", transport: "http" },
  {
    title: "Claude Desktop",
    file: "claude_desktop_config.json",
    key: "mcpServers",
    transport: "stdio",
  },
  { title: "Cursor", file: ".cursor/mcp.json", key: "mcpServers", transport: "http" },
  { title: "VS Code", file: ".vscode/mcp.json", key: "servers", transport: "http" },
] as const;

export type Client = (typeof CLIENTS)[number];

export interface Connection {
  /** Where Weir is served, with no path. */
  readonly url: string;
  readonly role: Role;
  readonly token: string;
  /** Absolute paths, for a client that starts Weir itself. */
  readonly local?: { readonly program: string; readonly configFile: string };
}

/** The text of a client's configuration file. */
export function configurationFor(client: Client, { url, role, token, local }: Connection): string {
  const weir =
    client.transport === "stdio" && local
      ? {
          command: "node",
          args: [local.program, "stdio", "--config", local.configFile],
          env: { WEIR_TOKEN: token },
        }
      : {
          type: "http",
          url: url + (role === "admin" ? "/mcp/admin" : "/mcp"),
          headers: { Authorization: `Bearer ${token}` },
        };
  return JSON.stringify({ [client.key]: { weir } }, null, 2);
}

/** The lines of an administrator's configuration, as Claude Code and Cursor read it. */
export function clientConfiguration(url: string, token: string): string[] {
  return configurationFor(CLIENTS[0], { url, role: "admin", token }).split("\n");
}
