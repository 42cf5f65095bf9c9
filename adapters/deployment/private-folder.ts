import { join } from "node:path";
import { readTextFile } from "./text-file.ts";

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

export function secretPath(folder: string, name: SecretName): string {
  return join(folder, PRIVATE_FOLDER, SECRETS[name].file);
}

export function storedSecret(folder: string, name: SecretName): string | undefined {
  return readTextFile(secretPath(folder, name))?.trim() || undefined;
}
