import type { Access } from "../../src/access/access.ts";
import { type Deployment, loadDeployment } from "../deployment/load-deployment.ts";
import { openState } from "../deployment/open-state.ts";
import { withAccess } from "../deployment/with-access.ts";
import type { DeploymentFlags } from "./deployment-flags.ts";

/** Opens a deployment's accounts, tokens and grants, without touching its source. */
export async function asOperator<Result>(
  flags: DeploymentFlags,
  work: (access: Access, deployment: Deployment) => Promise<Result>,
): Promise<Result> {
  const deployment = await loadDeployment({ config: flags.config });
  const state = await openState(deployment.state);
  return withAccess(state, deployment.config.tenant, (access) => work(access, deployment));
}
