import type { ToolName } from "../../../../src/access/authority.ts";
import { randomId } from "../../../../src/random-id.ts";
import type { SqlResult } from "../../../../src/tools/query-tool.ts";
import { RequestError, request } from "./request.ts";

interface ToolReply {
  readonly result: {
    readonly content: readonly { readonly text: string }[];
    readonly isError?: boolean;
  };
}

/** A failed tool call: `code` is its label, and `message` its hint, which may be empty. */
export class ToolError extends RequestError {}

/** Runs SQL as an agent would. Aborting `signal` stops the query on the server. */
export function runSql(input: object, signal?: AbortSignal): Promise<SqlResult> {
  return callTool("/mcp/admin", "data__query", input, signal);
}

export function callCatalog<Document>(input: object): Promise<Document> {
  return callTool("/mcp", "data__catalog", input);
}

async function callTool<Document>(
  endpoint: string,
  name: ToolName,
  input: object,
  signal?: AbortSignal,
): Promise<Document> {
  const id = randomId();
  // Dropping the connection cancels too, but a proxy may keep its own connection open.
  const cancel = () => {
    const notice = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } };
    request("POST", endpoint, notice).catch(() => {});
  };
  signal?.addEventListener("abort", cancel);
  try {
    const call = { jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: input } };
    const { result } = await request<ToolReply>("POST", endpoint, call, signal);
    const [first = "", hint = ""] = result.content.map(({ text }) => text);
    if (result.isError) throw new ToolError(first, hint);
    return JSON.parse(first);
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}
