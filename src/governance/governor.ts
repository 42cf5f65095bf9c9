import type { Clock } from "../clock.ts";
import type { Config } from "../config/config.ts";
import type { PolicyStage } from "../config/governance.ts";
import { resolveLimits } from "../config/limits.ts";
import { WeirError } from "../errors.ts";
import type { Attempt } from "../execution/attempt.ts";
import type { Log } from "../log.ts";
import type { StateStore } from "../state/state-store.ts";
import { approvalRecords } from "./approval-records.ts";
import { type Approvals, createApprovals } from "./approvals.ts";
import { AuditLog } from "./audit-log.ts";
import { auditRows, decisiveOf } from "./audit-rows.ts";
import type { Governance, GovernedCall } from "./governance.ts";
import type { Finding } from "./policies.ts";
import { rateLimit } from "./rate-limit.ts";
import { WaitingRoom } from "./waiting-room.ts";
import { Webhook, webhookUrl } from "./webhook.ts";

export interface GovernorOptions {
  readonly config: Config;
  readonly state: StateStore;
  readonly tenant: string;
  readonly clock: Clock;
  readonly log: Log;
  /** Wins over the config's `approvals.webhook`. */
  readonly webhook?: string | undefined;
  /** Notes an attempt in the evidence before it waits for approval. */
  readonly checkpoint: (attempt: Attempt) => void;
}

/** Governance with its lifetime, and the approvals that it holds. */
export interface Governor extends Governance {
  readonly approvals: Approvals;
  /** Writes the queued audit rows. Never rejects. */
  flush(): Promise<void>;
  /** Ends the calls that wait for approval, which no shutdown's grace period would see decided. */
  stopWaiting(): void;
  /** Flushes for the last time. Calls must have ended. */
  close(): Promise<void>;
}

/** The same for every policy and every result, so that it can reflect nothing of the rows. */
const RESPONSE_BLOCKED = "A policy withheld this response.";

/** Rejects with a `ConfigError` for a mistaken policy, redaction or webhook. */
export async function createGovernor(options: GovernorOptions): Promise<Governor> {
  const { config, tenant, clock, log } = options;
  const policies = await loadPolicies(config);
  const redact = await loadRedactions(config);
  const countCall = config.rate_limit && rateLimit(config.rate_limit, clock);
  const url = webhookUrl(options.webhook, config.approvals?.webhook);
  const webhook = url && new Webhook(url, log);
  const records = approvalRecords(options);
  const room = new WaitingRoom({ ...options, records, webhook }, config.approvals);
  const auditLog = new AuditLog(options, config.audit);
  const findingsOf = new WeakMap<Attempt, readonly Finding[]>();
  const hasApprovals =
    config.approvals !== undefined || config.policies.some(({ action }) => action === "approve");

  /** Carries out one stage's findings. Resolves to whether the call waited for approval. */
  async function enforce(call: GovernedCall, stage: PolicyStage, all: readonly Finding[]) {
    const { attempt } = call;
    // The list of approvals shows what is waiting, so it must never have to wait itself.
    const findings = all.filter(
      ({ decision }) => decision !== "approve" || attempt.mode !== "approvals",
    );
    findingsOf.set(attempt, [...(findingsOf.get(attempt) ?? []), ...findings]);
    for (const { policy, decision } of findings) {
      if (decision !== "error") continue;
      const ids = { request_id: attempt.requestId, query_id: attempt.queryId };
      log({ level: "warn", event: "policy_failed", ...ids, policy, stage });
    }
    const decisive = decisiveOf(findings);
    if (!decisive) return false;
    if (decisive.decision !== "approve") throw denial(decisive);
    const holding = findings.filter(({ decision }) => decision === "approve");
    await room.wait(call, { stage, policies: holding.map(({ policy }) => policy) });
    return true;
  }

  return {
    approvals: createApprovals(records, room, hasApprovals),
    throttle: ({ principal }) => countCall?.(principal.subjectId),
    async review(call) {
      const findings = policies?.request(call);
      return findings?.length ? enforce(call, "request", findings) : false;
    },
    async control(call, document, reauthorize) {
      const findings = policies?.response(call, document);
      if (findings?.length && (await enforce(call, "response", findings))) await reauthorize();
      return redact ? redact(document) : document;
    },
    audit: (attempt) => auditLog.add(auditRows(tenant, attempt, findingsOf.get(attempt) ?? [])),
    flush: () => auditLog.flush(),
    stopWaiting: () => room.close(),
    async close() {
      await Promise.all([auditLog.close(), webhook?.close()]);
    },
  };
}

function denial({ policy, stage, decision }: Finding): WeirError {
  if (stage === "response") return new WeirError("response_blocked", { hint: RESPONSE_BLOCKED });
  const hint =
    decision === "deny"
      ? `The policy ${policy} denies this call.`
      : `The policy ${policy} could not be evaluated for this call, and so denies it.`;
  return new WeirError("policy_denied", { hint });
}

// CEL and RE2 are slow to load, so only a deployment that uses them pays for them at start.

async function loadPolicies({ policies, tables }: Config) {
  if (policies.length === 0) return undefined;
  const { compilePolicies } = await import("./policies.ts");
  return compilePolicies(policies, Object.keys(tables));
}

async function loadRedactions({ redactions, limits }: Config) {
  if (redactions.length === 0) return undefined;
  const { compileRedactions } = await import("./redaction.ts");
  return compileRedactions(redactions, resolveLimits(limits));
}
