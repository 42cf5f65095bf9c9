/** Lets one writer in at a time, in order of arrival, without blocking the thread. */
export class WriterLock {
  readonly #waiting = new Set<() => void>();
  #held = false;

  /** Resolves once the lock is held. Rejects, holding nothing, if `signal` aborts first. */
  async acquire(signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    if (!this.#held) {
      this.#held = true;
      return;
    }
    await new Promise<void>((resolve, reject) => {
      const enter = () => {
        signal?.removeEventListener("abort", leave);
        resolve();
      };
      const leave = () => {
        this.#waiting.delete(enter);
        reject(signal?.reason);
      };
      this.#waiting.add(enter);
      signal?.addEventListener("abort", leave, { once: true });
    });
  }

  release(): void {
    const [next] = this.#waiting;
    this.#held = next !== undefined;
    if (!next) return;
    this.#waiting.delete(next);
    next();
  }
}
