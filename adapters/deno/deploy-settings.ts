import type { Config } from "../../src/config/config.ts";
import { SetupError } from "../../src/errors.ts";
import { type Environment, variable } from "../deployment/environment.ts";
import { parseStoreAddress } from "../deployment/store-address.ts";

/** Half of an instance's 768 MB. The rest is for the two runtimes and the results in flight. */
const ENGINE_MEMORY_BYTES = 384 * 1024 * 1024;

/** Where `Deno.serve` listens unless it is told otherwise. */
const DENO_PORT = 8000;

/** Takes the attached database as the state store, and refuses a file, which would not last. */
export function deployEnvironment(env: Environment): Environment {
  const state = variable(env, "WEIR_STATE") ?? variable(env, "DATABASE_URL");
  if (state === undefined || parseStoreAddress(state, ".").kind !== "postgres") {
    throw new SetupError(
      "Deno Deploy keeps no files, so a SQLite state store would lose its accounts and receipts. Attach a PostgreSQL database, which sets DATABASE_URL, or set WEIR_STATE to a postgres:// URL.",
    );
  }
  return { ...env, WEIR_STATE: state };
}

/** Fits the engine into one instance, unless the config gives a memory cap of its own. */
export function deployConfig(config: Config): Config {
  if (config.limits?.memory_bytes !== undefined) return config;
  if (config.slots > 1) {
    throw new SetupError(
      "An instance of 768 MB fits one slot. Remove slots from weir.yaml, or set limits.memory_bytes to what each slot may use.",
    );
  }
  return { ...config, limits: { ...config.limits, memory_bytes: ENGINE_MEMORY_BYTES } };
}

export function deployPort(env: Environment): number {
  return Number(variable(env, "PORT") ?? DENO_PORT);
}
