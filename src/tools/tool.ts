import type { Authority, ToolName } from "../access/authority.ts";
import type { Attempt, Route } from "../execution/attempt.ts";
import type { Call } from "../execution/executor.ts";

/** A call's arguments, without the optional ones that were sent empty. */
export type Arguments = Readonly<Record<string, unknown>>;

/** The JSON document of a successful call. */
export type ToolDocument = object;

/** A flat JSON Schema, as OpenAI and Anthropic function calling accept it. */
export interface InputSchema {
  readonly type: "object";
  readonly properties: Readonly<Record<string, object>>;
  readonly additionalProperties: false;
}

/** A request that has been checked and authorised, and has touched no source yet. */
export interface Operation {
  /** The published tables that it will read. */
  readonly tables: readonly string[];
  run(call: Call): ToolDocument | Promise<ToolDocument>;
}

export interface Tool {
  readonly name: ToolName;
  readonly title: string;
  readonly description: string;
  readonly inputSchema: InputSchema;
  /** Whether some form of it would work for this caller. The token's tool scope is checked apart. */
  permits(authority: Authority, route: Route): boolean;
  /** Authorises and checks the form that is the attempt's mode. Throws `WeirError`. */
  prepare(input: Arguments, authority: Authority, attempt: Attempt): Operation;
}
