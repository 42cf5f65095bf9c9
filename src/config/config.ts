import { type } from "arktype";
import { TOOL_NAMES } from "../access/authority.ts";
import { DatasetsShape, ReportsShape } from "./datasets.ts";
import {
  ApprovalsShape,
  AuditShape,
  PoliciesShape,
  RateLimitShape,
  RedactionsShape,
} from "./governance.ts";
import { LimitsShape } from "./limits.ts";
import { ExcludeShape, TablesShape } from "./tables.ts";

export const DEFAULT_TENANT = "default";

/** The shape of `weir.yaml`. Its JSON Schema is what editors complete the file from. */
export const ConfigShape = type({
  "+": "reject",
  "source?": type("string > 0").describe("Your database: a SQLite file or a postgres:// URL."),
  "state?": type("string > 0").describe("Weir's own store. Default: .weir/state.db."),
  tenant: type("string > 0")
    .describe("Separates this deployment from others in the same state store.")
    .default(DEFAULT_TENANT),
  enabled: type("boolean").describe("With false, no Data tool is listed or runs.").default(true),
  hosts: type("(string > 0)[]")
    .describe("Public host names accepted besides loopback.")
    .default(() => []),
  slots: type("1 <= number.integer <= 64")
    .describe("Concurrent executions. Overflow is refused at once.")
    .default(1),
  disabled_tools: type
    .enumerated(...TOOL_NAMES)
    .array()
    .describe("Tools that are hidden and refused.")
    .default(() => []),
  "limits?": LimitsShape,
  tables: TablesShape.describe("The tables and views that SQL can read.").default(() => ({})),
  exclude: ExcludeShape.describe("Tables that were reviewed and left out.").default(() => ({})),
  datasets: DatasetsShape.default(() => ({})),
  reports: ReportsShape.default(() => ({})),
  policies: PoliciesShape.default(() => []),
  redactions: RedactionsShape.default(() => []),
  "rate_limit?": RateLimitShape,
  "approvals?": ApprovalsShape,
  "audit?": AuditShape,
});

/** `weir.yaml`, checked and with its defaults applied. */
export type Config = typeof ConfigShape.infer;
