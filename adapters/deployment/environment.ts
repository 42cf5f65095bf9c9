export type Environment = Readonly<Record<string, string | undefined>>;

/** A variable that is set to nothing counts as unset, as platforms and shells often leave them. */
export function variable(env: Environment, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}
