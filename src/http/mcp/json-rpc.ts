import { isRecord } from "../../values/is-record.ts";
import { MAX_JSON_DEPTH, parseJson } from "../request-body.ts";

export type RequestId = string | number;

export interface RpcRequest {
  readonly kind: "request";
  readonly id: RequestId;
  readonly method: string;
  readonly params: Record<string, unknown>;
}

export type RpcReply = { readonly jsonrpc: "2.0"; readonly id: RequestId | null } & (
  | { readonly result: object }
  | { readonly error: { readonly code: number; readonly message: string } }
);

/** A client's message, by what the server must do about it. */
export type Incoming =
  | RpcRequest
  | { readonly kind: "cancellation"; readonly id: RequestId }
  | { readonly kind: "ignored" }
  | { readonly kind: "malformed"; readonly reply: RpcReply };

const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;

export function errorReply(id: RequestId | null, code: number, message: string): RpcReply {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

export function readMessage(bytes: ArrayBuffer | Uint8Array): Incoming {
  const message = parseJson(bytes);
  if (message === undefined) {
    return malformed(PARSE_ERROR, `Send JSON in UTF-8, at most ${MAX_JSON_DEPTH} levels deep.`);
  }
  if (!isRecord(message) || message.jsonrpc !== "2.0") {
    return malformed(INVALID_REQUEST, "Send one JSON-RPC 2.0 message. Batches are not supported.");
  }
  const { id, method } = message;
  const params = isRecord(message.params) ? message.params : {};
  if (method === undefined && ("result" in message || "error" in message)) {
    return { kind: "ignored" };
  }
  if (typeof method !== "string" || (id !== undefined && !isRequestId(id))) {
    return malformed(INVALID_REQUEST, "A method is a string, and an id a string or an integer.");
  }
  if (id !== undefined) return { kind: "request", id, method, params };
  return method === "notifications/cancelled" && isRequestId(params.requestId)
    ? { kind: "cancellation", id: params.requestId }
    : { kind: "ignored" };
}

export function malformed(code: number, message: string): Incoming {
  return { kind: "malformed", reply: errorReply(null, code, message) };
}

function isRequestId(value: unknown): value is RequestId {
  return typeof value === "string" || Number.isSafeInteger(value);
}
