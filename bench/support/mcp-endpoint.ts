import { Agent, request } from "node:http";

export interface ToolReply {
  /** The text blocks of the result. */
  readonly texts: string[];
  readonly isError: boolean;
  readonly ms: number;
}

/** A bare MCP client on one kept-alive connection, so that little of a timing is the client's. */
export function mcpEndpoint(url: string, token?: string) {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": "2025-06-18",
    ...(token && { authorization: `Bearer ${token}` }),
  };
  let id = 0;

  function post(body: string): Promise<string> {
    return new Promise((resolve, reject) => {
      const sent = request(url, { method: "POST", agent, headers }, (response) => {
        let text = "";
        response.setEncoding("utf8");
        response.on("data", (chunk) => {
          text += chunk;
        });
        response.on("end", () => resolve(text));
        response.on("error", reject);
      });
      sent.on("error", reject).end(body);
    });
  }

  return {
    post,
    async call(name: string, input: object): Promise<ToolReply> {
      const params = { name, arguments: input };
      const body = JSON.stringify({ jsonrpc: "2.0", id: ++id, method: "tools/call", params });
      const startedAt = performance.now();
      const text = await post(body);
      const ms = performance.now() - startedAt;
      const { result } = JSON.parse(/^data: (.*)$/m.exec(text)?.[1] ?? text);
      if (!result) throw new Error(`${url} answered: ${text.slice(0, 300)}`);
      const texts = result.content.map((block) => block.text);
      return { texts, isError: result.isError === true, ms };
    },
    close: () => agent.destroy(),
  };
}
