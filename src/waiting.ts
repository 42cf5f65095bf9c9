/** Resolves after `ms`. With none, it only lets timers and other requests have a turn. */
export function pause(ms = 0): Promise<void> {
  return new Promise((resume) => setTimeout(resume, ms));
}

/** Calls `listener` when `signal` aborts, or at once if it has. Returns how to stop listening. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  else signal?.addEventListener("abort", listener);
  return () => signal?.removeEventListener("abort", listener);
}
