import { join } from "node:path";
import { readTextFile } from "./yaml-file.ts";

/** Beside `weir.yaml`: readable by its owner only, and ignored by git. */
export const PRIVATE_FOLDER = ".weir";
export const DEFAULT_STATE = `${PRIVATE_FOLDER}/state.db`;

/** The settings that may be secret: the variable that wins, and the file in the private folder. */
export const SECRETS = {
  source: { variable: "WEIR_SOURCE", file: "source" },
  state: { variable: "WEIR_STATE", file: "state" },
  signingKey: { variable: "WEIR_SIGNING_KEY", file: "signing-key" },
} as const;
export type SecretName = keyof typeof SECRETS;

export type Environment = Readonly<Record<string, string | undefined>>;

/** A variable that is set to nothing counts as unset, as platforms and shells often leave them. */
export function variable(env: Environment, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

export function secretPath(folder: string, name: SecretName): string {
  return join(folder, PRIVATE_FOLDER, SECRETS[name].file);
}

export function storedSecret(folder: string, name: SecretName): string | undefined {
  return readTextFile(secretPath(folder, name))?.trim() || undefined;
}
