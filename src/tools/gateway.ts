import type { Authority, ToolName } from "../access/authority.ts";
import { credentialAllows } from "../access/permission.ts";
import type { Clock } from "../clock.ts";
import { asWeirError, invalidRequest, WeirError } from "../errors.ts";
import { Attempt, type Route } from "../execution/attempt.ts";
import { callerLeft } from "../execution/deadline.ts";
import type { Recorder } from "../execution/recorder.ts";
import type { Governance } from "../governance/governance.ts";
import type { Log } from "../log.ts";
import { onAbort } from "../waiting.ts";
import { readArguments } from "./arguments.ts";
import { modeOf } from "./mode-of.ts";
import type { Tool, ToolDocument } from "./tool.ts";

export interface ToolCall {
  /** A session JWT or a personal token. */
  readonly credential: string;
  /** What `credential` was verified as during this same request, if the transport did that. */
  readonly authority?: Authority | undefined;
  readonly route: Route;
  readonly name: unknown;
  readonly arguments: unknown;

  readonly signal?: AbortSignal | undefined;
}

export interface GatewayParts {
  readonly tools: readonly Tool[];
  readonly isEnabled: (tool: ToolName) => boolean;
  readonly authenticate: (credential: string) => Promise<Authority | undefined>;
  readonly governance: Governance;
  readonly recorder: Recorder;
  readonly clock: Clock;
  readonly log: Log;
}

// HTTP refuses these callers before the gateway sees them, in the same words.
export const INVALID_CREDENTIAL =
  "The credential is unknown, expired or revoked, or its account is disabled.";
export const ADMINISTRATORS_ONLY = "/mcp/admin is for administrators. Use /mcp.";

/** The one path that every call takes, whichever transport it came by. */
export class Gateway {
  readonly #parts: GatewayParts;
  readonly #running = new Map<AbortController, Promise<unknown>>();
  #closed = false;

  constructor(parts: GatewayParts) {
    this.#parts = parts;
  }

  /** The tools that this caller may use. */
  list(authority: Authority, route: Route): Tool[] {
    const { tools, isEnabled } = this.#parts;
    return tools.filter(
      (tool) =>
        isEnabled(tool.name) &&
        credentialAllows(authority, tool.name) &&
        tool.permits(authority, route),
    );
  }

  /** Resolves to the tool's document, or rejects with a `WeirError`. Either way it is recorded. */
  async call(request: ToolCall): Promise<ToolDocument> {
    if (this.#closed) throw new WeirError("data_disabled", { hint: "The server is stopping." });
    const controller = new AbortController();
    const stopListening = onAbort(request.signal, () => controller.abort());
    const outcome = this.#record(request, controller.signal);
    this.#running.set(controller, outcome);
    try {
      return await outcome;
    } finally {
      this.#running.delete(controller);
      stopListening();
    }
  }

  /** Refuses new calls, gives running ones `graceMs` to finish, and then cancels the rest. */
  async close(graceMs: number): Promise<void> {
    this.#closed = true;
    const timer = setTimeout(() => {
      for (const controller of this.#running.keys()) controller.abort();
    }, graceMs);
    await Promise.allSettled(this.#running.values());
    clearTimeout(timer);
  }

  async #record(request: ToolCall, signal: AbortSignal): Promise<ToolDocument> {
    const { clock, governance, recorder, log } = this.#parts;
    const attempt = new Attempt(clock, request.route);
    try {
      return await this.#govern(request, attempt, signal);
    } catch (caught) {
      const error = asWeirError(caught, "execution_unavailable");
      if (!attempt.failure) attempt.fail(error);
      attempt.responseState ??= "error";
      throw error;
    } finally {
      attempt.finish(request.signal?.aborted ? "caller_left" : "returned_to_transport");
      governance.audit(attempt);
      recorder.finish(attempt);
      log({
        level: "info",
        event: "call",
        request_id: attempt.requestId,
        attempt_id: attempt.id,
        query_id: attempt.queryId,
        subject_id: attempt.authority?.principal.subjectId,
        tool: attempt.tool,
        mode: attempt.mode,
        outcome: attempt.failure?.label ?? "ok",
        reason: attempt.failure?.reason,
        duration_ms: Number((attempt.durationNs ?? 0n) / 1000n) / 1000,
      });
    }
  }

  async #govern(request: ToolCall, attempt: Attempt, signal: AbortSignal): Promise<ToolDocument> {
    const { tools, governance } = this.#parts;
    const tool = tools.find(({ name }) => name === request.name);
    attempt.tool = tool?.name;
    if (tool) attempt.mode = modeOf(tool.name, request.arguments);
    let authority = await this.#identify(request, attempt, request.authority);
    governance.throttle(authority);
    if (!tool) throw invalidRequest("There is no such tool. List the tools for their names.");
    this.#requireTool(tool, authority);

    attempt.enter("planning");
    const input = readArguments(request.arguments, tool.inputSchema, attempt);
    let operation = tool.prepare(input, authority, attempt);
    const { tables } = operation;
    const asked = { attempt, signal, tool: tool.name, arguments: input, tables };

    attempt.enter("governance");
    if (await governance.review({ ...asked, authority })) {
      // Anything may have changed during the wait, so the request is authorised afresh.
      attempt.enter("authorization");
      authority = await this.#identify(request, attempt);
      this.#requireTool(tool, authority);
      operation = tool.prepare(input, authority, attempt);
      if (!operation.tables.every((table) => tables.includes(table))) throw grantChanged();
    }
    if (signal.aborted) throw callerLeft(attempt);
    const document = await operation.run({ attempt, authority, signal });

    attempt.enter("response_controls");
    attempt.responseState = "response_blocked";
    const releasedUnder = authority;
    const controlled = await governance.control({ ...asked, authority }, document, async () => {
      const current = await this.#identify(request, attempt);
      this.#requireTool(tool, current);
      tool.prepare(input, current, attempt);
      if (current.grant?.revision !== releasedUnder.grant?.revision) throw grantChanged();
    });
    attempt.responseState = controlled === document ? "allowed" : "redacted";
    return controlled;
  }

  async #identify(request: ToolCall, attempt: Attempt, known?: Authority): Promise<Authority> {
    const authority = known ?? (await this.#parts.authenticate(request.credential));
    if (!authority) throw new WeirError("access_denied", { hint: INVALID_CREDENTIAL });
    attempt.authority = authority;
    if (request.route === "admin" && authority.principal.kind !== "admin") {
      throw new WeirError("access_denied", { hint: ADMINISTRATORS_ONLY });
    }
    return authority;
  }

  #requireTool({ name }: Tool, authority: Authority): void {
    if (!this.#parts.isEnabled(name)) {
      throw new WeirError("data_disabled", { hint: "The operator has switched this tool off." });
    }
    if (!credentialAllows(authority, name)) {
      throw new WeirError("access_denied", { hint: `This token's tool scope lacks ${name}.` });
    }
  }
}

function grantChanged(): WeirError {
  const hint = "The grant changed while the call waited for approval. Send it again.";
  return new WeirError("access_denied", { hint });
}
