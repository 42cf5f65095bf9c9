import { Server } from "@modelcontextprotocol/sdk/server";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  ListToolsRequestSchema,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/sdk/types.js";
import type { Tool } from "../../tools/tool.ts";
import { VERSION } from "../../version.ts";
import {
  errorReply,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  type RpcReply,
  type RpcRequest,
} from "./json-rpc.ts";

const OPTIONS = {
  capabilities: { tools: {} },
  instructions:
    "Read-only access to reviewed data. Call data__catalog to see what you may query, then data__query, one call at a time.",
  // Only elicitation uses it. Without one, each `Server` would build an Ajv of its own.
  jsonSchemaValidator: {
    getValidator(): never {
      throw new Error("Weir does not elicit input.");
    },
  },
};

const ANNOTATIONS = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

export const PROTOCOL_VERSIONS: readonly string[] = SUPPORTED_PROTOCOL_VERSIONS;

/**
 * Has the SDK answer one request: the handshake, a ping, the tool list or an unknown method. Its
 * server lives for that request only, so nothing carries over from one caller to the next.
 */
export function answerWithSdk(
  { id, method, params }: RpcRequest,
  listTools: () => Promise<readonly Tool[]>,
): Promise<RpcReply> {
  const server = new Server({ name: "weir", title: "Weir", version: VERSION }, OPTIONS);
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: (await listTools()).map(({ name, title, description, inputSchema }) => ({
      name,
      title,
      description,
      inputSchema: { ...inputSchema },
      annotations: ANNOTATIONS,
    })),
  }));
  return new Promise((resolve, reject) => {
    // The SDK leaves some bad params unanswered, and reports the others as an internal error.
    const refuse = () => resolve(errorReply(id, INVALID_PARAMS, "The params are not valid."));
    server.onerror = refuse;
    const transport: Parameters<Server["connect"]>[0] = {
      start: async () => transport.onmessage?.({ jsonrpc: "2.0", id, method, params }),
      async send(reply) {
        if ("error" in reply && reply.error.code === INTERNAL_ERROR) refuse();
        else resolve(reply as RpcReply);
      },
      close: async () => {},
    };
    server.connect(transport).catch(reject);
  });
}
