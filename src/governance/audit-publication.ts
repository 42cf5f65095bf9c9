import { POLICY_STAGES } from "../config/governance.ts";
import { MODES, RESPONSE_STATES, ROUTES } from "../execution/attempt.ts";
import type { Publication } from "../state/published-table.ts";
import {
  bytes,
  type Column,
  computed,
  elapsed,
  integer,
  key,
  nullable,
  publish,
  text,
  time,
} from "../state/table-definition.ts";
import type { AuditRow } from "./audit-rows.ts";

const ID = key(integer("Numbers the rows in the order they were stored.", "identifier"));

const AUDIT_EVENTS: Record<Exclude<keyof AuditRow, "tenant_id"> | "id" | "data_tenant_id", Column> =
  {
    id: ID,
    occurred_at: time("When the call was received."),
    route: text("How the call arrived.", ROUTES),
    tool: nullable(text("NULL if the caller named no known tool.")),
    mode: text("The form of the request.", MODES),
    subject_id: nullable(text("The caller's account id; NULL if not verified.")),
    principal_kind: nullable(text("The caller's role.")),
    credential_id: nullable(text("The public id of the token or login.")),
    policy_epoch: nullable(
      integer("The authorization policy revision that the call met.", "revision"),
    ),
    decision: text(
      "What policies decided: allow, deny, approve (held; outcome tells the rest), audit, error (failed to evaluate, so denied) or not_evaluated.",
    ),
    policy: nullable(text("The name of the policy that decided.")),
    policy_stage: nullable(text("The stage of that policy.", POLICY_STAGES)),
    approval_id: nullable(text("The approval that the call last waited for.")),
    outcome: text("ok, or the closed reason for which the call failed."),
    response_state: nullable(text("What became of the response.", RESPONSE_STATES)),
    request_bytes: nullable(bytes("Size of the arguments as JSON.")),
    sql_bytes: nullable(bytes("Size of the SQL text.")),
    parameter_count: nullable(integer("SQL parameters supplied.")),
    result_rows: nullable(integer("Rows computed, whether or not they were delivered.")),
    duration_ns: nullable(elapsed("Includes any wait for approval.")),
    data_tenant_id: computed("tenant_id", text("Joins data_query_executions.tenant_id.")),
    data_attempt_id: text("Joins data_query_executions.attempt_id."),
    data_query_id: nullable(text("The id in the query's receipts; NULL before admission.")),
    data_gateway_request_id: text("The server-generated request id, as in the log."),
    data_audit_event_id: text("Joins data_query_executions.audit_event_id."),
    data_audit_role: text(
      "request for the call's final decision; policy for an audit policy's match.",
    ),
  };

const CONFIG_AUDIT_EVENTS: Record<string, Column> = {
  id: ID,
  occurred_at: time("When the change was committed."),
  actor_kind: text("Who made the change: an account, or the operator of the host."),
  actor_id: nullable(text("The acting account's id.")),
  subject_kind: text("The kind of thing changed.", [
    "grant",
    "account",
    "token",
    "catalog",
    "policies",
  ]),
  subject_id: text("What was changed. For a grant, the id of the account that holds it."),
  action: text("What was done to it."),
  revision: nullable(integer("Its revision after the change, if it has one.", "revision")),
  detail: text("Metadata about the change, as JSON."),
};

function joinsExecution(column: string, referenced_column: string) {
  return {
    table: "audit_events",
    column,
    referenced_table: "data_query_executions",
    referenced_column,
    description: "Join on tenant, attempt and audit event. An attempt can have several audit rows.",
  };
}

/** The audit tables, as administrator SQL sees them. */
export const AUDIT_PUBLICATION: Publication = {
  tables: [
    publish({
      name: "audit_events",
      description:
        "Governance of each call, without its content. Written asynchronously; a row may repeat.",
      columns: AUDIT_EVENTS,
      from: ["weir.audit_events"],
      paging: { table: "weir.audit_events", column: "occurred_at" },
    }),
    publish({
      name: "config_audit_events",
      description:
        "One row per change to a grant, an account, a token, the catalog or the policies.",
      columns: CONFIG_AUDIT_EVENTS,
      from: ["weir.config_audit_events"],
    }),
  ],
  relationships: [
    joinsExecution("data_tenant_id", "tenant_id"),
    joinsExecution("data_attempt_id", "attempt_id"),
    joinsExecution("data_audit_event_id", "audit_event_id"),
  ],
  exclusions: [],
};
