import { randomBytes } from "node:crypto";
import { chmodSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { OPERATOR } from "../../src/access/config-audit.ts";
import { FIRST_SQL_SCOPE } from "../../src/access/grants.ts";
import type { Exclusion } from "../../src/catalog/catalog.ts";
import { draftCatalog, type Rename } from "../../src/catalog/draft.ts";
import { exclusionsOf } from "../../src/catalog/reviewed-entries.ts";
import { ConfigShape, DEFAULT_TENANT } from "../../src/config/config.ts";
import { draftText, SCHEMA_FILE } from "../../src/config/draft-text.ts";
import { SetupError } from "../../src/errors.ts";
import { RESERVED_TABLE_NAMES } from "../../src/services.ts";
import { type AddressSetting, addressSetting } from "./address-setting.ts";
import { type Environment, variable } from "./environment.ts";
import { CONFIG_FILE, requireSeparate } from "./load-deployment.ts";
import { NewFiles } from "./new-files.ts";
import { openState } from "./open-state.ts";
import {
  DEFAULT_STATE,
  PRIVATE_FOLDER,
  SECRETS,
  secretPath,
  storedSecret,
} from "./private-folder.ts";
import { readSchema } from "./read-schema.ts";
import { parseStoreAddress, type StoreAddress } from "./store-address.ts";
import { withAccess } from "./with-access.ts";

export interface InitOptions {
  readonly folder: string;
  /** Default: `WEIR_SOURCE`. */
  readonly source?: string | undefined;
  /** The first administrator's email address. */
  readonly admin: string;
  /** `WEIR_STATE` wins, as it does when serving. Default: `.weir/state.db`. */
  readonly state?: string | undefined;
  readonly publishAll?: boolean | undefined;
  readonly env?: Environment | undefined;
}

interface Credentials {
  readonly email: string;
  readonly password: string;
  readonly token: string;
}

export interface InitResult extends Credentials {
  readonly configFile: string;
  readonly published: readonly string[];
  readonly excluded: readonly Exclusion[];
  readonly renamed: readonly Rename[];
  /** Anything else that the operator should be told. */
  readonly notes: readonly string[];
}

const OWNER_ONLY = 0o600;

/**
 * Drafts `weir.yaml` and creates the state store and its first administrator. It replaces no file,
 * and removes the ones that it made if it fails.
 */
export async function initDeployment(options: InitOptions): Promise<InitResult> {
  const { env = process.env, publishAll } = options;
  const folder = resolve(options.folder);
  const configFile = join(folder, CONFIG_FILE);
  if (existsSync(configFile)) {
    throw new SetupError(
      `${configFile} already exists, and init never overwrites. To take in changes to the source, run \`weir catalog update\`.`,
    );
  }
  const sourceText = options.source ?? variable(env, SECRETS.source.variable);
  if (sourceText === undefined) throw new SetupError("Give the database with --source.");
  const stateFromEnv = variable(env, SECRETS.state.variable);
  const source = parseStoreAddress(sourceText, folder);
  const state = parseStoreAddress(stateFromEnv ?? options.state ?? DEFAULT_STATE, folder);
  requireSeparate(source, state);
  const schema = await readSchema(source);
  const draft = draftCatalog(schema, {
    reservedNames: RESERVED_TABLE_NAMES,
    publishAll,
    mayHoldState: state.kind === "postgres",
  });
  const published = Object.keys(draft.tables);

  const settings = [
    addressSetting("source", options.source, folder),
    addressSetting("state", options.state ?? (stateFromEnv ? undefined : DEFAULT_STATE), folder),
  ];
  const lines = settings.map(({ line }) => line);

  const files = new NewFiles();
  try {
    files.folder(folder);
    // First, so that of two inits in one folder, the one that fails has made nothing to remove.
    files.write(configFile, draftText(lines, draft));
    createPrivateFolder(files, folder, settings, env);
    const jsonSchema = JSON.stringify(ConfigShape.toJsonSchema({ target: "draft-07" }), null, 2);
    files.writeIfAbsent(join(folder, SCHEMA_FILE), `${jsonSchema}\n`);
    if (state.kind === "sqlite") files.expectDatabase(state.path);
    const { isShared, ...credentials } = await createAdministrator(state, options.admin);
    const notes = [
      published.length === 0 && "Nothing is published: the source has no table that can be.",
      isShared &&
        "The state store was in use already. Its accounts and grants apply to this catalog too.",
      ...(["source", "state"] as const).map((name) => overrideNote(name, options[name], env)),
    ].filter((note) => note !== false);
    const excluded = exclusionsOf(draft);
    return { ...credentials, configFile, published, excluded, renamed: draft.renamed, notes };
  } catch (error) {
    files.undo();
    throw error;
  }
}

function createPrivateFolder(
  files: NewFiles,
  folder: string,
  settings: readonly AddressSetting[],
  env: Environment,
): void {
  const path = join(folder, PRIVATE_FOLDER);
  files.folder(path);
  chmodSync(path, 0o700);
  files.writeIfAbsent(join(path, ".gitignore"), "*\n", OWNER_ONLY);
  for (const { name, secret } of settings) {
    if (secret === undefined || secret === storedSecret(folder, name)) continue;
    files.write(secretPath(folder, name), `${secret}\n`, OWNER_ONLY);
  }
  if (variable(env, SECRETS.signingKey.variable)) return;
  const key = randomBytes(32).toString("base64url");
  files.writeIfAbsent(secretPath(folder, "signingKey"), `${key}\n`, OWNER_ONLY);
}

function overrideNote(name: "source" | "state", given: string | undefined, env: Environment) {
  const variableName = SECRETS[name].variable;
  const fromEnv = variable(env, variableName);
  const differs = given !== undefined && fromEnv !== undefined && fromEnv !== given.trim();
  return differs && `${variableName} differs from --${name}, and wins wherever it is set.`;
}

async function createAdministrator(address: StoreAddress, admin: string) {
  const state = await openState(address, { create: true });
  return withAccess(state, DEFAULT_TENANT, async ({ accounts, grants, tokens }) => {
    const isShared = (await accounts.list()).length > 0;
    if (isShared && (await accounts.find(admin))) {
      throw new SetupError(
        `The state store already has an account ${admin}. To add an instance, copy the existing weir.yaml and ${PRIVATE_FOLDER}/ instead of running init. Otherwise give another --admin or --state.`,
      );
    }
    const { id, password = "" } = await accounts.add(OPERATOR, { name: admin, role: "admin" });
    await grants.set(OPERATOR, id, FIRST_SQL_SCOPE);
    const { token } = await tokens.create(OPERATOR, id, { label: "init" });
    return { email: admin.trim(), password, token, isShared };
  });
}
