/** A refusal or a failure, in words for the person at the browser. */
export class RequestError extends Error {
  override readonly name = "RequestError";
  /** The API's error code, or a tool's label. */
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

const sessionEndListeners = new Set<() => void>();

/** Calls `listener` when the server stops accepting the cookie. Returns how to unsubscribe. */
export function onSessionEnd(listener: () => void): () => void {
  sessionEndListeners.add(listener);
  return () => sessionEndListeners.delete(listener);
}

/** Sends JSON with the session's cookie. Rejects with a `RequestError` unless it was aborted. */
export async function request<Reply>(
  method: "GET" | "POST" | "PUT" | "DELETE",
  path: string,
  body?: object,
  signal?: AbortSignal,
): Promise<Reply> {
  const payload = body && {
    body: JSON.stringify(body),
    headers: { "content-type": "application/json" },
  };
  const response = await fetch(path, { method, signal, ...payload }).catch(() => {
    signal?.throwIfAborted();
    throw new RequestError("unreachable", "Weir did not answer. Check that it is running.");
  });
  // A proxy's error page is not JSON, and some successes have no body.
  const reply = await response.json().catch(() => undefined);
  signal?.throwIfAborted();
  if (response.ok && (reply !== undefined || response.status !== 200)) return reply;

  if (reply?.error === "unauthenticated") for (const listener of sessionEndListeners) listener();
  throw new RequestError(
    typeof reply?.error === "string" ? reply.error : "unavailable",
    reply?.message ?? `The reply could not be read (HTTP ${response.status}). Try again.`,
  );
}

/** For `catch`: turns one expected refusal into null. */
export function nullOn(code: string): (error: unknown) => null {
  return (error) => {
    if (error instanceof RequestError && error.code === code) return null;
    throw error;
  };
}
