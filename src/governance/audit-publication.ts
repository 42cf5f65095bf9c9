import type { CatalogColumn } from "../catalog/catalog.ts";
import { POLICY_STAGES } from "../config/governance.ts";
import { MODES, RESPONSE_STATES, ROUTES } from "../execution/attempt.ts";
import type { Publication, PublishedTable } from "../state/published-table.ts";
import type { AuditRow } from "./audit-rows.ts";

type Column = Pick<CatalogColumn, "type" | "description"> & Partial<CatalogColumn>;

const text = (description: string): Column => ({ type: "TEXT", description });
const integer = (description: string): Column => ({ type: "INTEGER", description });
const optional = (column: Column): Column => ({ ...column, nullable: true });
const oneOf = (values: readonly string[]) => text(`One of: ${values.join(", ")}.`);
const time = (description: string) => ({ ...integer(description), unit: "unix_nanoseconds" });
const bytes = (description: string) => ({ ...integer(description), unit: "bytes" });
const ID = { ...integer("Numbers the rows in the order they were stored."), primaryKey: true };

const AUDIT_EVENTS: Record<keyof AuditRow | "id", Column> = {
  id: ID,
  occurred_at: time("When the call was received."),
  route: oneOf(ROUTES),
  tool: optional(text("NULL if the caller named no known tool.")),
  mode: oneOf(MODES),
  subject_id: optional(text("The caller's account id; NULL if not verified.")),
  principal_kind: optional(text("The caller's role.")),
  credential_id: optional(text("The public id of the token or login.")),
  policy_epoch: optional(integer("The authorization policy revision that the call met.")),
  decision: text(
    "What policies decided: allow, deny, approve (held; outcome tells the rest), audit, error (failed to evaluate, so denied) or not_evaluated.",
  ),
  policy: optional(text("The name of the policy that decided.")),
  policy_stage: optional(oneOf(POLICY_STAGES)),
  approval_id: optional(text("The approval that the call last waited for.")),
  outcome: text("ok, or the closed reason for which the call failed."),
  response_state: optional(oneOf(RESPONSE_STATES)),
  request_bytes: optional(bytes("Size of the arguments as JSON.")),
  sql_bytes: optional(bytes("Size of the SQL text.")),
  parameter_count: optional(integer("SQL parameters supplied.")),
  result_rows: optional(integer("Rows computed, whether or not they were delivered.")),
  duration_ns: optional({ ...integer("Includes any wait for approval."), unit: "nanoseconds" }),
  data_tenant_id: text("The deployment's tenant."),
  data_attempt_id: text("Joins data_query_executions.attempt_id."),
  data_query_id: optional(text("The id in the query's receipts; NULL before admission.")),
  data_gateway_request_id: text("The server-generated request id, as in the log."),
  data_audit_event_id: text("Joins data_query_executions.audit_event_id."),
  data_audit_role: text(
    "request for the call's final decision; policy for an audit policy's match.",
  ),
};

const CONFIG_AUDIT_EVENTS: Record<string, Column> = {
  id: ID,
  tenant_id: text("The deployment's tenant."),
  occurred_at: time("When the change was committed."),
  actor_kind: text("Who made the change: an account, or the operator of the host."),
  actor_id: optional(text("The acting account's id.")),
  subject_kind: oneOf(["grant", "account", "token", "catalog", "policies"]),
  subject_id: text("What was changed. For a grant, the id of the account that holds it."),
  action: text("What was done to it."),
  revision: optional(integer("Its revision after the change, if it has one.")),
  detail: text("Metadata about the change, as JSON."),
};

function publish(
  name: string,
  description: string,
  tenantColumn: string,
  columns: Record<string, Column>,
): PublishedTable {
  return {
    from: `weir.${name}`,
    tenantColumn,
    table: {
      name,
      store: "state",
      sourceName: name,
      description,
      domain: "audit",
      owner: "weir",
      disposition: "published",
      columns: Object.entries(columns).map(([column, details]) => ({
        name: column,
        sourceName: column,
        nullable: false,
        primaryKey: false,
        classification: "metadata",
        disposition: "published",
        ...details,
      })),
    },
  };
}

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
    publish(
      "audit_events",
      "Governance of each call, without its content. Written asynchronously; a row may repeat.",
      "data_tenant_id",
      AUDIT_EVENTS,
    ),
    publish(
      "config_audit_events",
      "One row per change to a grant, an account, a token, the catalog or the policies.",
      "tenant_id",
      CONFIG_AUDIT_EVENTS,
    ),
  ],
  relationships: [
    joinsExecution("data_tenant_id", "tenant_id"),
    joinsExecution("data_attempt_id", "attempt_id"),
    joinsExecution("data_audit_event_id", "audit_event_id"),
  ],
  exclusions: [],
};
