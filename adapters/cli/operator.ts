import { type Access, createAccess } from "../../src/access/access.ts";
import { systemClock } from "../../src/clock.ts";
import { SetupError } from "../../src/errors.ts";
import { type Deployment, loadDeployment } from "../deployment/load-deployment.ts";
import { openState } from "../deployment/open-state.ts";
import { scryptHasher } from "../deployment/scrypt-hasher.ts";
import type { DeploymentFlags } from "./deployment-flags.ts";

/** Whoever can open the state store. Their changes are audited under this name. */
export const OPERATOR = { kind: "operator" } as const;

/** Opens a deployment's accounts, tokens and grants, without touching its source. */
export async function asOperator<Result>(
  flags: DeploymentFlags,
  work: (access: Access, deployment: Deployment) => Promise<Result>,
): Promise<Result> {
  const deployment = await loadDeployment({ config: flags.config });
  const state = await openState(deployment.state);
  const { tenant } = deployment.config;
  try {
    const parts = { state, tenant, clock: systemClock, passwords: scryptHasher };
    return await work(createAccess(parts), deployment);
  } finally {
    await state.close();
  }
}

export async function requireAccount(access: Access, name: string) {
  const account = await access.accounts.find(name);
  if (account) return account;
  throw new SetupError(`There is no account ${name}. \`weir account list\` shows them all.`);
}
