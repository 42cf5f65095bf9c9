import type { Role } from "../../../src/access/authority.ts";
import { OPERATOR } from "../../../src/access/config-audit.ts";
import { toRfc3339 } from "../../../src/clock.ts";
import type { DeploymentFlags } from "../deployment-flags.ts";
import { asOperator } from "../operator.ts";
import { print } from "../output.ts";
import { readStandardInput } from "../standard-input.ts";
import { table } from "../table.ts";

interface PasswordFlags extends DeploymentFlags {
  readonly passwordStdin?: boolean;
}

export async function add(name: string, flags: PasswordFlags & { readonly role: Role }) {
  const { role } = flags;
  const chosen = await chosenPassword(flags);
  const added = await asOperator(flags, ({ accounts }) =>
    accounts.add(OPERATOR, { name, role, password: chosen }),
  );
  const password = chosen === undefined ? added.password : undefined;
  print(flags, { id: added.id, password }, [
    `Added ${name}, with the role ${role}.`,
    ...passwordLines(password),
    "Next, give it a grant with `weir grant set` and a token with `weir token create`.",
  ]);
}

export async function list(flags: DeploymentFlags): Promise<void> {
  const stored = await asOperator(flags, ({ accounts }) => accounts.list());
  const accounts = stored.map(({ id, name, role, disabled, createdAt }) => ({
    id,
    name,
    role,
    disabled,
    created_at: toRfc3339(createdAt),
  }));
  const rows = accounts.map(({ id, name, role, disabled }) => [
    name,
    role,
    disabled ? "disabled" : "active",
    id,
  ]);
  print(flags, { accounts }, table(["Name", "Role", "State", "Id"], rows));
}

export async function disable(name: string, flags: DeploymentFlags): Promise<void> {
  await asOperator(flags, ({ accounts }) => accounts.disable(OPERATOR, name));
  print(flags, { name, disabled: true }, [`Disabled ${name}. Its logins and tokens have ended.`]);
}

export async function password(name: string, flags: PasswordFlags): Promise<void> {
  const chosen = await chosenPassword(flags);
  const changed = await asOperator(flags, ({ accounts }) =>
    accounts.setPassword(OPERATOR, name, chosen),
  );
  const generated = chosen === undefined ? changed.password : undefined;
  print(flags, { name, password: generated }, [
    `Changed the password of ${name}. Its logins have ended; its tokens still work.`,
    ...passwordLines(generated),
  ]);
}

async function chosenPassword({ passwordStdin }: PasswordFlags): Promise<string | undefined> {
  return passwordStdin ? (await readStandardInput()).replace(/\r?\n$/, "") : undefined;
}

function passwordLines(generated: string | undefined): string[] {
  return generated === undefined ? [] : [`Password, shown only now: ${generated}`];
}
