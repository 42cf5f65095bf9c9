import { onAbort } from "../../waiting.ts";
import type { RequestId } from "./json-rpc.ts";

interface RunningCall {
  readonly credential: string;
  readonly id: RequestId;
  readonly controller: AbortController;
}

/** The requests in progress. With no sessions, a credential and an id are all that name one. */
export class RunningCalls {
  readonly #calls = new Set<RunningCall>();

  /** Runs `work` with a signal that `cancel` aborts, and so does `caller` until the work ends. */
  async run<Result>(
    credential: string,
    id: RequestId,
    caller: AbortSignal,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const call = { credential, id, controller: new AbortController() };
    const stopListening = onAbort(caller, () => call.controller.abort());
    this.#calls.add(call);
    try {
      return await work(call.controller.signal);
    } finally {
      this.#calls.delete(call);
      // Deno aborts a request's signal after a successful response too.
      stopListening();
    }
  }

  /** Clients that share a token number their requests alike, so an ambiguous id cancels nothing. */
  cancel(credential: string, id: RequestId): void {
    const named = [...this.#calls].filter(
      (call) => call.id === id && call.credential === credential,
    );
    if (named.length === 1) named[0]?.controller.abort();
  }
}
