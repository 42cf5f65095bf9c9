import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import process from "node:process";
import { type Config, ConfigShape } from "../../src/config/config.ts";
import { ConfigError, SetupError } from "../../src/errors.ts";
import { type Environment, variable } from "./environment.ts";
import { DEFAULT_STATE, PRIVATE_FOLDER, SECRETS, storedSecret } from "./private-folder.ts";
import { parseStoreAddress, type StoreAddress } from "./store-address.ts";
import { readYamlFile } from "./yaml-file.ts";

export const CONFIG_FILE = "weir.yaml";

const HOST = /^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/i;
const HOST_ADVICE =
  "Give a host name in ASCII, such as data.example.com, with no scheme, path or wildcard.";

export interface LoadOptions {
  /** The config file. Default: `WEIR_CONFIG`, or else `weir.yaml` in the working folder. */
  readonly config?: string | undefined;
  /** Default: the process's environment. */
  readonly env?: Environment | undefined;
}

/** A config file, together with what the environment and the private folder add to it. */
export interface Deployment {
  readonly config: Config;
  readonly file: string;
  readonly folder: string;
  readonly source: StoreAddress;
  readonly state: StoreAddress;
  readonly signingKey?: string | undefined;
  readonly approvalWebhook?: string | undefined;
  /** Adds the file and line to a mistake that is found in `config` later. */
  locate(error: ConfigError): SetupError;
}

/** Reads a deployment's settings. It opens neither store. Rejects with a `SetupError`. */
export async function loadDeployment(options: LoadOptions = {}): Promise<Deployment> {
  const { env = process.env } = options;
  const file = resolve(options.config ?? variable(env, "WEIR_CONFIG") ?? CONFIG_FILE);
  if (!existsSync(file)) {
    throw new SetupError(
      `${file} does not exist. Create it with \`weir init\`, or give its path with --config.`,
    );
  }
  const folder = dirname(file);
  const { value: config, locate } = readYamlFile(file, ConfigShape);

  function address(name: "source" | "state", fallback?: string): StoreAddress {
    const { variable: variableName, file: secretFile } = SECRETS[name];
    const fromEnv = variable(env, variableName);
    const given = fromEnv ?? config[name] ?? storedSecret(folder, name) ?? fallback;
    if (given === undefined) {
      throw new SetupError(
        `No ${name} is set. Add ${name} to ${file}, set ${variableName}, or write it to ${PRIVATE_FOLDER}/${secretFile}.`,
      );
    }
    try {
      return parseStoreAddress(given, folder);
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      if (!fromEnv && config[name]) throw locate(new ConfigError([name], error.message));
      const origin = fromEnv ? variableName : `${PRIVATE_FOLDER}/${secretFile}`;
      throw new SetupError(`${origin}: ${error.message}`);
    }
  }

  const source = address("source");
  const state = address("state", DEFAULT_STATE);
  requireSeparate(source, state);
  const hosts = variable(env, "WEIR_HOSTS")?.match(/[^\s,]+/g) ?? [];
  const wrong = config.hosts.findIndex((host) => !HOST.test(host));
  if (wrong >= 0) throw locate(new ConfigError(["hosts", wrong], HOST_ADVICE));
  if (!hosts.every((host) => HOST.test(host))) throw new SetupError(`WEIR_HOSTS: ${HOST_ADVICE}`);
  return {
    config: { ...config, hosts: [...config.hosts, ...hosts] },
    file,
    folder,
    source,
    state,
    signingKey: variable(env, SECRETS.signingKey.variable) ?? storedSecret(folder, "signingKey"),
    approvalWebhook: variable(env, "WEIR_APPROVAL_WEBHOOK"),
    locate,
  };
}

/** One file as both would write to the source, and put the state's private tables within reach. */
export function requireSeparate(source: StoreAddress, state: StoreAddress): void {
  if (source.kind !== "sqlite" || state.kind !== "sqlite") return;
  if (identityOf(source.path) === identityOf(state.path)) {
    throw new SetupError(
      `${source.path} is both the source and the state store. They must be separate files.`,
    );
  }
}

function identityOf(path: string): string {
  if (!existsSync(path)) return path;
  const { dev, ino } = statSync(path, { bigint: true });
  return ino ? `${dev}:${ino}` : path;
}
