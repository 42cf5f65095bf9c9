/** The lines of an `mcpServers` entry for an administrator, as Claude Code and Cursor read it. */
export function clientConfiguration(url: string, token: string): string[] {
  const weir = {
    type: "http",
    url: `${url}/mcp/admin`,
    headers: { Authorization: `Bearer ${token}` },
  };
  return JSON.stringify({ mcpServers: { weir } }, null, 2).split("\n");
}
