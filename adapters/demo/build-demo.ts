import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CAPABILITIES, type Scope } from "../../src/access/authority.ts";
import { OPERATOR } from "../../src/access/config-audit.ts";
import type { Config } from "../../src/config/config.ts";
import { draftText } from "../../src/config/draft-text.ts";
import { initDeployment } from "../deployment/init-deployment.ts";
import { loadDeployment } from "../deployment/load-deployment.ts";
import { openState } from "../deployment/open-state.ts";
import { withAccess } from "../deployment/with-access.ts";
import { generateActivity } from "./activity.ts";
import { REPORTING_CONFIG, SERVICE_ACCOUNT, SERVICE_SCOPE } from "./reporting-config.ts";
import { tableEntries } from "./tables.ts";
import { writeSource } from "./write-source.ts";

const SOURCE_FILE = "activity.db";
const ADMINISTRATOR = "admin@example.com";

export interface Demo {
  readonly configFile: string;
  /** The administrator's login and personal token. The grant has SQL and every dataset. */
  readonly email: string;
  readonly password: string;
  readonly token: string;
  /** The token of a service account that sees one team's rows, and has no SQL. */
  readonly serviceToken: string;
}

/** Builds a sample deployment in an empty folder. It takes nothing from the environment. */
export async function buildDemo(folder: string): Promise<Demo> {
  mkdirSync(folder, { recursive: true });
  writeSource(join(folder, SOURCE_FILE), generateActivity(Date.now()));
  const { configFile, email, password, token } = await initDeployment({
    folder,
    source: SOURCE_FILE,
    admin: ADMINISTRATOR,
    env: {},
  });
  const { config: draft } = await loadDeployment({ config: configFile, env: {} });
  writeFileSync(configFile, reviewed(draft) + REPORTING_CONFIG);
  return { configFile, email, password, token, serviceToken: await issueGrants(configFile) };
}

/** The drafted config, with the descriptions and units that a reviewer would add. */
function reviewed(draft: Config): string {
  const tables = { ...draft.tables };
  for (const [name, { description, domain, columns: notes }] of tableEntries()) {
    const table = tables[name];
    if (!table) continue;
    const columns = { ...table.columns };
    for (const [column, drafted] of Object.entries(columns)) {
      const { unit, description } = notes[column] ?? {};
      columns[column] = { ...drafted, ...(unit && { unit }), ...(description && { description }) };
    }
    tables[name] = { ...table, description, domain, owner: "Developer Experience", columns };
  }
  return draftText([`source: ${draft.source}`, `state: ${draft.state}`], { ...draft, tables });
}

/** Widens the administrator's grant, adds the service account, and returns that account's token. */
async function issueGrants(configFile: string): Promise<string> {
  const { config, state: address } = await loadDeployment({ config: configFile, env: {} });
  const state = await openState(address);
  return withAccess(state, config.tenant, async ({ accounts, grants, tokens }) => {
    const administrator = await accounts.named(ADMINISTRATOR);
    await grants.set(OPERATOR, administrator.id, everything(config));
    const service = await accounts.add(OPERATOR, { name: SERVICE_ACCOUNT, role: "service" });
    await grants.set(OPERATOR, service.id, SERVICE_SCOPE);
    return (await tokens.create(OPERATOR, service.id, { label: "demo" })).token;
  });
}

function everything({ datasets }: Config): Scope {
  return {
    capabilities: CAPABILITIES,
    content: true,
    datasets: Object.entries(datasets).map(([dataset, { dimensions, measures }]) => ({
      dataset,
      fields: Object.keys({ ...dimensions, ...measures }),
      row_policy: [],
    })),
  };
}
