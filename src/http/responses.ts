type HeaderFields = Readonly<Record<string, string>>;

const ON_EVERY_RESPONSE = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

/** Builds every response that Weir sends, so that none is cached or sniffed. */
export function respond(
  status: number,
  body: string | Uint8Array<ArrayBuffer> | null = null,
  headers: HeaderFields = {},
): Response {
  return new Response(body, { status, headers: { ...ON_EVERY_RESPONSE, ...headers } });
}

export function json(document: object, status = 200, headers: HeaderFields = {}): Response {
  const all = { "content-type": "application/json", ...headers };
  return respond(status, JSON.stringify(document), all);
}

/** A refusal, sent as `{error, message}`. Its message never repeats a part of the request. */
export class HttpError extends Error {
  override readonly name = "HttpError";
  readonly status: number;
  readonly code: string;
  readonly headers: HeaderFields;

  constructor(status: number, code: string, message: string, headers: HeaderFields = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.headers = headers;
  }

  toResponse(): Response {
    return json({ error: this.code, message: this.message }, this.status, this.headers);
  }
}

export function badRequest(message: string): HttpError {
  return new HttpError(400, "invalid_request", message);
}

export function forbidden(message: string): HttpError {
  return new HttpError(403, "access_denied", message);
}

export function notFound(message: string): HttpError {
  return new HttpError(404, "not_found", message);
}
