import { ConfigError, SetupError } from "../errors.ts";
import type { Log } from "../log.ts";
import type { Approval } from "./approval-records.ts";

const TIMEOUT_MS = 5000;
const MAX_IN_FLIGHT = 64;
/** Chat services show this field of a webhook's body as the message. */
const TEXT = "A Weir call is waiting for approval.";

/** The address to notify, if there is one. Errors never quote it, since it is often a secret. */
export function webhookUrl(option: string | undefined, configured: string | undefined) {
  const address = option || configured;
  if (!address) return undefined;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  const message = "The approval webhook must be an http or https URL with no user or password.";
  throw option ? new SetupError(message) : new ConfigError(["approvals", "webhook"], message);
}

/** Tells the operator's endpoint of each new approval, once. A failure is only logged. */
export class Webhook {
  readonly #url: URL;
  readonly #log: Log;
  readonly #inFlight = new Map<AbortController, Promise<void>>();

  constructor(url: URL, log: Log) {
    this.#url = url;
    this.#log = log;
  }

  notify(approval: Approval): void {
    if (this.#inFlight.size >= MAX_IN_FLIGHT) {
      this.#failed(approval, "backlog");
      return;
    }
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), TIMEOUT_MS);
    const delivery = this.#post(approval, controller.signal).finally(() => {
      clearTimeout(timer);
      this.#inFlight.delete(controller);
    });
    this.#inFlight.set(controller, delivery);
  }

  async close(): Promise<void> {
    for (const controller of this.#inFlight.keys()) controller.abort();
    await Promise.all(this.#inFlight.values());
  }

  async #post(approval: Approval, signal: AbortSignal): Promise<void> {
    try {
      const response = await fetch(this.#url, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ event: "approval_requested", text: TEXT, approval }),
        redirect: "manual",
        signal,
      });
      await response.body?.cancel();
      if (!response.ok) this.#failed(approval, "refused", response.status);
    } catch {
      this.#failed(approval, signal.aborted ? "no_answer" : "unreachable");
    }
  }

  #failed({ id }: Approval, reason: string, status?: number): void {
    this.#log({ level: "warn", event: "approval_webhook_failed", approval_id: id, reason, status });
  }
}
