import { type Access, createAccess } from "./access/access.ts";
import type { PasswordHasher } from "./access/password-hasher.ts";
import { createCatalog } from "./catalog/catalog.ts";
import { reviewedEntries } from "./catalog/reviewed-entries.ts";
import { type Clock, systemClock } from "./clock.ts";
import type { Config } from "./config/config.ts";
import { resolveLimits } from "./config/limits.ts";
import { ConfigError, type SetupError } from "./errors.ts";
import { createEvidence } from "./evidence/evidence.ts";
import type { Metrics } from "./evidence/metrics.ts";
import { EVIDENCE_PUBLICATION } from "./evidence/publication.ts";
import type { Attempt } from "./execution/attempt.ts";
import type { StartEngine } from "./execution/engine.ts";
import { createExecutor } from "./execution/executor.ts";
import { createReceipts } from "./execution/receipt-ledger.ts";
import type { Recorder } from "./execution/recorder.ts";
import { Slots } from "./execution/slots.ts";
import { AUDIT_PUBLICATION } from "./governance/audit-publication.ts";
import { createGovernor, type Governor } from "./governance/governor.ts";
import type { Log } from "./log.ts";
import { createPlanner } from "./planner/planner.ts";
import { COMPILED_SQL_LIMITS, createReporting } from "./semantic/reporting.ts";
import { withFailureLog } from "./state/failure-log.ts";
import { catalogEntriesOf } from "./state/published-table.ts";
import type { StateStore } from "./state/state-store.ts";
import { createStateTables } from "./state/state-tables.ts";
import { approvalTools } from "./tools/approvals-tool.ts";
import { catalogTool } from "./tools/catalog-tool.ts";
import { Gateway } from "./tools/gateway.ts";
import { queryTool } from "./tools/query-tool.ts";
import { reportingForms, reportingTools } from "./tools/reporting-tools.ts";

/** What Weir needs from its runtime. `loadOptions`, in the `./node` and `./deno` entries, builds it. */
export interface ServiceOptions {
  readonly config: Config;
  /** Opens the state store and brings it to the current version. Weir closes it. */
  readonly openState: () => Promise<StateStore>;
  readonly startEngine: StartEngine;
  readonly passwords: PasswordHasher;
  readonly metrics: Metrics;
  /** Signs logins. Without it, only personal tokens work. */
  readonly signingKey?: string | undefined;
  /** Where approval notifications go. It wins over the config's, since such a URL is often a secret. */
  readonly approvalWebhook?: string | undefined;
  /** Adds the file and line to a mistake found in the config at start. */
  readonly locate?: ((error: ConfigError) => SetupError) | undefined;
  readonly log?: Log | undefined;
  readonly clock?: Clock | undefined;
}

/** A running deployment, as its transports see it. */
export interface Services {
  readonly config: Config;
  readonly access: Access;
  readonly gateway: Gateway;
  readonly governor: Governor;
  readonly metrics: Metrics;
  readonly clock: Clock;
  readonly log: Log;
  /** Lets running calls end, flushes evidence and audit rows, and stops the engines. */
  close(): Promise<void>;
}

/** Leaves time to flush within the five seconds that a platform allows between its signals. */
const SHUTDOWN_GRACE_MS = 2000;

const PUBLICATIONS = [EVIDENCE_PUBLICATION, AUDIT_PUBLICATION];

/** The names that a source table cannot be published under. */
export const RESERVED_TABLE_NAMES = PUBLICATIONS.flatMap(({ tables }) =>
  tables.map(({ table }) => table.name),
);

/** Checks a config against itself, and builds all that follows from it. Throws `ConfigError`. */
export function compileConfig(config: Config, clock: Clock) {
  const limits = resolveLimits(config.limits);
  const catalog = createCatalog(
    reviewedEntries(config, RESERVED_TABLE_NAMES),
    ...PUBLICATIONS.map(catalogEntriesOf),
  );
  // The limits on a caller's SQL do not apply to the SQL that Weir compiles.
  const planner = createPlanner(catalog, { ...limits, ...COMPILED_SQL_LIMITS });
  const reporting = createReporting({ config, catalog, planner, limits, clock });
  return { limits, catalog, reporting, planner: createPlanner(catalog, limits) };
}

/** Wires the parts together. `standIn` replaces the evidence, for measuring what that costs. */
export async function startServices(
  options: ServiceOptions,
  standIn?: Recorder,
): Promise<Services> {
  try {
    return await assemble(options, standIn);
  } catch (error) {
    throw error instanceof ConfigError && options.locate ? options.locate(error) : error;
  }
}

async function assemble(options: ServiceOptions, standIn?: Recorder): Promise<Services> {
  const { config, passwords, metrics, signingKey, clock = systemClock, log = () => {} } = options;
  const { tenant } = config;
  const { limits, catalog, planner, reporting } = compileConfig(config, clock);

  const state = withFailureLog(await options.openState(), log, clock);
  const engines = Array.from({ length: config.slots }, () =>
    options.startEngine({ tables: catalog.tables, limits }),
  );
  const slots = new Slots(engines, clock);
  try {
    const shared = { state, tenant, clock, log };
    const webhook = options.approvalWebhook;
    const evidence = createEvidence({ ...shared, limits, slots, metrics });
    const recorder = standIn ?? evidence;
    const checkpoint = (attempt: Attempt) => recorder.checkpoint(attempt);
    const governor = await createGovernor({ ...shared, config, webhook, checkpoint });
    const access = createAccess({ ...shared, passwords, signingKey });
    await access.noteConfiguration(config);
    const execute = createExecutor({
      limits,
      slots,
      clock,
      receipts: createReceipts(shared),
      recorder,
      stateTables: createStateTables({
        ...shared,
        published: PUBLICATIONS.flatMap(({ tables }) => tables),
        async refresh(tables) {
          await governor.flush();
          await evidence.refresh(tables);
        },
      }),
    });
    const gateway = new Gateway({
      tools: [
        catalogTool({ catalog, reporting, limits, clock }),
        queryTool({ planner, reporting: reportingForms(reporting), execute, limits, clock }),
        ...reportingTools({ reporting, execute, limits, clock }),
        ...approvalTools(governor),
      ],
      isEnabled: (tool) => config.enabled && !config.disabled_tools.includes(tool),
      authenticate: (credential) => access.authenticate(credential),
      governance: governor,
      recorder,
      clock,
      log,
    });
    let closing: Promise<void> | undefined;
    const stop = async () => {
      governor.stopWaiting();
      await gateway.close(SHUTDOWN_GRACE_MS);
      await Promise.all([slots.close(), governor.close(), evidence.close()]);
      await state.close();
    };
    const close = () => (closing ??= stop());
    return { config, access, gateway, governor, metrics, clock, log, close };
  } catch (error) {
    await slots.close();
    await state.close();
    throw error;
  }
}
