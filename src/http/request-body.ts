import { MAX_REQUEST_BYTES } from "../tools/arguments.ts";
import { isRecord } from "../values/is-record.ts";
import { badRequest, HttpError } from "./responses.ts";

/** Far above any real message, and far below what would overflow a recursive reader. */
export const MAX_JSON_DEPTH = 64;

const JSON_MEDIA_TYPE = /^application\/json\s*(;|$)/i;
const utf8 = new TextDecoder("utf-8", { fatal: true });

export function declaresJson({ headers }: Request): boolean {
  return JSON_MEDIA_TYPE.test(headers.get("content-type") ?? "");
}

/** Reads a request's body, and refuses an oversized one without buffering it. */
export async function readBody(request: Request): Promise<ArrayBuffer> {
  if (request.method === "GET" || request.method === "HEAD") return new ArrayBuffer(0);
  const { headers } = request;
  const declared = headers.has("transfer-encoding") ? null : headers.get("content-length");
  if (declared !== null) requireWithinLimit(Number(declared));
  try {
    // A server reads no further than a declared length, which spares the cost of a stream.
    const body = await (declared === null ? bounded(request) : request).arrayBuffer();
    requireWithinLimit(body.byteLength);
    return body;
  } catch (error) {
    throw error instanceof HttpError ? error : badRequest("The body ended early.");
  }
}

/** Returns undefined unless `bytes` is JSON in valid UTF-8, nested within the limit. */
export function parseJson(bytes: ArrayBuffer | Uint8Array): unknown {
  try {
    const value: unknown = JSON.parse(utf8.decode(bytes));
    return nestsWithin(value, MAX_JSON_DEPTH) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Parses an API body that must fit `shape`. `expected` tells the caller what that is. */
export function parseFields<Fields>(
  bytes: ArrayBuffer,
  shape: { allows(value: unknown): value is Fields },
  expected: string,
): Fields {
  const value = parseJson(bytes);
  if (isRecord(value) && shape.allows(value)) return value;
  throw badRequest(`Send a JSON object with no other fields than these: ${expected}.`);
}

function bounded({ body }: Request): Response {
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      received += chunk.length;
      requireWithinLimit(received);
      controller.enqueue(chunk);
    },
  });
  // Cancelling the source would drop the connection before the refusal is sent.
  return new Response(body?.pipeThrough(counter, { preventCancel: true }));
}

function requireWithinLimit(bytes: number): void {
  if (bytes <= MAX_REQUEST_BYTES) return;
  throw new HttpError(413, "request_too_large", `A body is at most ${MAX_REQUEST_BYTES} bytes.`);
}

function nestsWithin(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => nestsWithin(inner, depth - 1));
}
