import { createRouter, type HttpOptions } from "./http/router.ts";
import { type ServiceOptions, type Services, startServices } from "./services.ts";
import type { SqlResult } from "./tools/query-tool.ts";
import type { ToolDocument } from "./tools/tool.ts";

export interface WeirOptions extends ServiceOptions, HttpOptions {}

export interface CallOptions {
  /** Aborting it stops the query, and records it as cancelled. */
  readonly signal?: AbortSignal | undefined;
}

/** A running Weir. Every way in is governed. */
export interface Weir {
  /** Answers the MCP endpoints, the API and the portal. */
  fetch(request: Request, client?: { readonly address?: string | undefined }): Promise<Response>;
  /**
   * Calls a tool as the holder of `credential`, a personal token or a session JWT. Resolves to the
   * tool's document, or rejects with a `WeirError`.
   */
  callTool(
    credential: string,
    name: "data__query",
    input: { readonly sql: string; readonly [argument: string]: unknown },
    options?: CallOptions,
  ): Promise<SqlResult>;
  callTool<Document extends ToolDocument = Record<string, unknown>>(
    credential: string,
    name: string,
    input?: object,
    options?: CallOptions,
  ): Promise<Document>;
  /** Lets running calls end, flushes evidence and audit rows, and stops the engines. */
  close(): Promise<void>;
}

/** Starts Weir. Rejects with a `SetupError` if the config or the state store is unusable. */
export async function createWeir(options: WeirOptions): Promise<Weir> {
  return weirOf(await startServices(options), options);
}

export function weirOf(services: Services, options: HttpOptions): Weir {
  const callTool = (credential: string, name: string, input?: object, call?: CallOptions) =>
    services.gateway.call({
      credential,
      name,
      arguments: input,
      route: "library",
      signal: call?.signal,
    });
  return {
    fetch: createRouter(services, options),
    callTool: callTool as Weir["callTool"],
    close: services.close,
  };
}
