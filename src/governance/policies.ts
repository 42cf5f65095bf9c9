import { type CelEnv, type CelInput, celEnv, parse, plan } from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import { LRUCache } from "lru-cache";
import type { RE2JS } from "re2js";
import type { PolicyAction, PolicyConfig, PolicyStage } from "../config/governance.ts";
import { ConfigError } from "../errors.ts";
import { checkCondition, WHOLE_RESPONSE } from "./condition-check.ts";
import type { GovernedCall } from "./governance.ts";
import { compilePattern } from "./pattern.ts";
import { callVariables, responseVariable } from "./policy-input.ts";

/** A policy that applies to a call. `error` means that its condition gave neither true nor false. */
export interface Finding {
  readonly policy: string;
  readonly stage: PolicyStage;
  readonly decision: PolicyAction | "error";
}

/** Each stage evaluates all of its policies, and returns those that apply in the config's order. */
export interface Policies {
  request(call: GovernedCall): Finding[];
  response(call: GovernedCall, document: object): Finding[];
}

interface Policy {
  readonly name: string;
  readonly stage: PolicyStage;
  readonly action: PolicyAction;
  readonly responseFields: ReadonlySet<string>;
  readonly evaluate: (variables: Record<string, CelInput>) => unknown;
}

const CACHED_PATTERNS = 256;

/** Throws a `ConfigError` for the first policy that is mistaken. */
export function compilePolicies(
  configs: readonly PolicyConfig[],
  tables: readonly string[],
): Policies {
  // By itself, the library compiles the pattern of `matches` again on every evaluation.
  const patterns = new LRUCache<string, RE2JS>({
    max: CACHED_PATTERNS,
    memoMethod: compilePattern,
  });
  const env = celEnv({ funcs: strings, re2: { compile: (pattern) => patterns.memo(pattern) } });
  const policies = configs.map((config, index) => {
    if (configs.findIndex(({ name }) => name === config.name) < index) {
      throw new ConfigError(["policies", index, "name"], `Two policies are named ${config.name}.`);
    }
    try {
      return compilePolicy(config, env, tables);
    } catch (error) {
      const cause = error instanceof Error ? error.message : String(error);
      const message = `Policy ${config.name} has an invalid condition. ${cause}`;
      throw new ConfigError(["policies", index, "when"], message);
    }
  });
  const onRequest = policies.filter(({ stage }) => stage === "request");
  const onResponse = policies.filter(({ stage }) => stage === "response");
  const read = new Set(onResponse.flatMap(({ responseFields }) => [...responseFields]));
  const isRead = (field: string) => read.has(field) || read.has(WHOLE_RESPONSE);

  return {
    request: (call) => (onRequest.length > 0 ? findingsOf(onRequest, callVariables(call)) : []),
    response(call, document) {
      if (onResponse.length === 0) return [];
      const response = responseVariable(document, isRead);
      return findingsOf(onResponse, { ...callVariables(call), response });
    },
  };
}

function compilePolicy(config: PolicyConfig, env: CelEnv, tables: readonly string[]): Policy {
  const { name, action, stage = "request" } = config;
  const parsed = parse(config.when);
  const responseFields = checkCondition(parsed.expr, { stage, functions: env.funcs, tables });
  return { name, stage, action, responseFields, evaluate: plan(env, parsed) };
}

function findingsOf(policies: readonly Policy[], variables: Record<string, CelInput>): Finding[] {
  const findings: Finding[] = [];
  for (const { name, stage, action, evaluate } of policies) {
    // An evaluation error is a value that may quote the request or the result, so it is dropped.
    const result = evaluate(variables);
    if (result === false) continue;
    findings.push({ policy: name, stage, decision: result === true ? action : "error" });
  }
  return findings;
}
