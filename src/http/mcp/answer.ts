import { asWeirError } from "../../errors.ts";
import type { Gateway, ToolCall } from "../../tools/gateway.ts";
import type { Tool } from "../../tools/tool.ts";
import type { RpcReply, RpcRequest } from "./json-rpc.ts";

/** Who sent a request, and by which way. */
export interface Caller extends Omit<ToolCall, "name" | "arguments"> {
  listTools(): Promise<readonly Tool[]>;
}

let sdk: Promise<typeof import("./sdk-server.ts")> | undefined;

/** The SDK is the slowest import of all, and `weir query` and `callTool` never need it. */
export function loadSdk() {
  sdk ??= import("./sdk-server.ts");
  return sdk;
}

/**
 * Answers one MCP request, over HTTP or stdio. A tool call goes straight to the gateway: the SDK
 * would refuse malformed arguments before they were recorded, and validate each result again.
 */
export async function answer(
  gateway: Gateway,
  request: RpcRequest,
  { listTools, ...caller }: Caller,
): Promise<RpcReply> {
  const { id, method, params } = request;
  if (method !== "tools/call") return (await loadSdk()).answerWithSdk(request, listTools);
  try {
    const document = await gateway.call({
      ...caller,
      name: params.name,
      arguments: params.arguments,
    });
    return { jsonrpc: "2.0", id, result: { content: [textBlock(JSON.stringify(document))] } };
  } catch (caught) {
    const { label, hint } = asWeirError(caught, "execution_unavailable");
    const content = (hint ? [label, hint] : [label]).map(textBlock);
    return { jsonrpc: "2.0", id, result: { content, isError: true } };
  }
}

function textBlock(text: string) {
  return { type: "text", text };
}
