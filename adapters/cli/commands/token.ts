import { TOOL_NAMES } from "../../../src/access/authority.ts";
import { OPERATOR } from "../../../src/access/config-audit.ts";
import { unknownTools } from "../../../src/access/tokens.ts";
import { SetupError } from "../../../src/errors.ts";
import { tokenDocument } from "../../../src/http/api/token-document.ts";
import type { DeploymentFlags } from "../deployment-flags.ts";
import { asOperator } from "../operator.ts";
import { note, print } from "../output.ts";
import { table } from "../table.ts";

interface CreateFlags extends DeploymentFlags {
  readonly tool?: readonly string[];
  readonly label?: string;
}

export async function create(name: string, flags: CreateFlags): Promise<void> {
  const { tool: tools = [], label } = flags;
  const { id, token } = await asOperator(flags, async (access) => {
    const account = await access.accounts.named(name);
    return access.tokens.create(OPERATOR, account.id, { tools, label });
  });
  for (const tool of unknownTools(tools)) {
    note(`${tool} allows nothing. The tools are named exactly: ${TOOL_NAMES.join(", ")}.`);
  }
  if (!flags.json) note(`Created token ${id} for ${name}. It is shown only now:`);
  print(flags, { id, token }, [token]);
}

export async function list(name: string | undefined, flags: DeploymentFlags): Promise<void> {
  const stored = await asOperator(flags, async (access) => {
    const owner = name === undefined ? undefined : await access.accounts.named(name);
    return access.tokens.list(owner?.id);
  });
  const tokens = stored.map(tokenDocument);
  const rows = tokens.map((token) => [
    token.id,
    token.account,
    token.revoked ? "revoked" : "active",
    token.created_at.slice(0, "YYYY-MM-DD".length),
    token.tools.length === 0 ? "all" : token.tools.join(", "),
    token.label,
  ]);
  print(flags, { tokens }, table(["Id", "Account", "State", "Created", "Tools", "Label"], rows));
}

export async function revoke(id: string, flags: DeploymentFlags): Promise<void> {
  if (!(await asOperator(flags, ({ tokens }) => tokens.revoke(OPERATOR, id)))) {
    // It is not repeated, since it may be the token itself.
    throw new SetupError("No token has that id. `weir token list` shows the ids.");
  }
  print(flags, { id, revoked: true }, [`Revoked token ${id}.`]);
}
