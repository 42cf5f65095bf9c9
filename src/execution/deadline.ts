import { WeirError } from "../errors.ts";
import { onAbort } from "../waiting.ts";
import type { Attempt } from "./attempt.ts";

/** The end of a query's time, or its caller's leaving, as one signal whose reason is the error. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #attempt: Attempt;
  readonly #stopListening: () => void;
  readonly #budgetMs: number;
  readonly #hint: string;
  readonly #timer: ReturnType<typeof setTimeout>;

  constructor(attempt: Attempt, budgetMs: number, caller: AbortSignal, hint: string) {
    this.#attempt = attempt;
    this.#budgetMs = budgetMs;
    this.#hint = hint;
    this.#timer = setTimeout(this.#expire, Math.ceil(this.remainingMs));
    this.#stopListening = onAbort(caller, () => this.#controller.abort(callerLeft(attempt)));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get remainingMs(): number {
    return Math.max(0, this.#budgetMs - Number(this.#attempt.spentNs) / 1e6);
  }

  /** Throws if it has passed, even if a busy event loop has not yet run the timer. */
  check(): void {
    if (this.remainingMs === 0) this.#expire();
    this.signal.throwIfAborted();
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#stopListening();
  }

  readonly #expire = () => {
    const details = { detail: this.#attempt.phase, hint: this.#hint };
    this.#controller.abort(new WeirError("deadline_exceeded", details));
  };
}

export function callerLeft(attempt: Attempt): WeirError {
  return new WeirError("cancelled", { detail: attempt.phase, hint: "The call was cancelled." });
}
