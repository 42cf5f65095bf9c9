import type { Grant, Scope } from "../../../src/access/authority.ts";
import { OPERATOR } from "../../../src/access/config-audit.ts";
import { grantDocument } from "../../../src/access/grant-document.ts";
import { type Grants, noGrant } from "../../../src/access/grants.ts";
import { principalOf } from "../../../src/access/stored-rows.ts";
import { systemClock } from "../../../src/clock.ts";
import { ScopeShape } from "../../../src/config/scope.ts";
import { located } from "../../../src/config/yaml-document.ts";
import type { Deployment } from "../../deployment/load-deployment.ts";
import { readYamlFile } from "../../deployment/yaml-file.ts";
import type { DeploymentFlags } from "../deployment-flags.ts";
import { asOperator } from "../operator.ts";
import { print } from "../output.ts";

interface SetFlags extends DeploymentFlags {
  readonly file: string;
  readonly replace?: boolean;
}

export function set(name: string, flags: SetFlags): Promise<void> {
  const { value: scope, locate } = readYamlFile(flags.file, ScopeShape);
  return withGrant(name, flags, async (grants, accountId, deployment) => {
    const { checkScope } = await reportingOf(deployment);
    located(locate, () => checkScope(scope));
    return grants.set(OPERATOR, accountId, scope, { replace: flags.replace });
  });
}

export function show(name: string, flags: DeploymentFlags): Promise<void> {
  return withGrant(name, flags, (grants, accountId) => grants.show(accountId));
}

export function revoke(name: string, flags: DeploymentFlags): Promise<void> {
  return withGrant(name, flags, (grants, accountId) => grants.revoke(OPERATOR, accountId));
}

export function renew(name: string, flags: DeploymentFlags): Promise<void> {
  return withGrant(name, flags, (grants, accountId) => grants.renew(OPERATOR, accountId));
}

/** Runs `work` on an account's grant, and prints the grant as it then stands. */
function withGrant(
  name: string,
  flags: DeploymentFlags,
  work: (grants: Grants, id: string, deployment: Deployment) => Promise<Grant | undefined>,
): Promise<void> {
  return asOperator(flags, async (access, deployment) => {
    const account = await access.accounts.named(name);
    const grant = (await work(access.grants, account.id, deployment)) ?? noGrant(account);
    const principal = principalOf(deployment.config.tenant, account);
    const document = grantDocument(principal, grant, await access.policyEpoch());
    print(flags, document, [
      `Account       ${account.name} (${account.role})`,
      `State         ${stateOf(grant)}`,
      `Revision      ${document.revision}`,
      `Expires       ${document.expires_at}`,
      ...scopeLines(grant.scope),
    ]);
  });
}

async function reportingOf({ config, locate }: Deployment) {
  const { compileConfig } = await import("../../../src/services.ts");
  return located(locate, () => compileConfig(config, systemClock).reporting);
}

function stateOf({ revoked, expiresAt }: Grant): string {
  if (revoked) return "revoked; `weir grant set --replace` issues a new one";
  return expiresAt <= systemClock.now() ? "expired; `weir grant renew` extends it" : "active";
}

function scopeLines({ capabilities, content, datasets }: Scope): string[] {
  return [
    `Capabilities  ${capabilities.join(", ") || "none"}`,
    `Content       ${content ? "allowed" : "withheld"}`,
    ...datasets.flatMap(({ dataset, fields, row_policy }) => [
      `Dataset       ${dataset}: ${fields.join(", ")}`,
      ...row_policy.map(
        ({ field, op, values = [] }) => `  where       ${field} ${op} ${JSON.stringify(values)}`,
      ),
    ]),
  ];
}
