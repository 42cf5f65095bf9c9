import { yamlScalar } from "../../src/config/draft-text.ts";
import { PRIVATE_FOLDER, SECRETS } from "./private-folder.ts";
import { parseStoreAddress } from "./store-address.ts";

/** How `init` records the address of a store. */
export interface AddressSetting {
  readonly name: "source" | "state";
  /** Its line in `weir.yaml`. */
  readonly line: string;
  /** The address, if it has to go to the private folder instead. */
  readonly secret?: string;
}

/** `given` is undefined for an address that only the environment has. */
export function addressSetting(
  name: AddressSetting["name"],
  given: string | undefined,
  folder: string,
): AddressSetting {
  const { variable, file } = SECRETS[name];
  if (given === undefined) return { name, line: `# ${name}: read from ${variable}` };
  const address = parseStoreAddress(given, folder);
  if (address.kind === "postgres" && mayHoldPassword(address.url)) {
    const line = `# ${name}: has a password, so it is read from ${variable} or ${PRIVATE_FOLDER}/${file}`;
    return { name, line, secret: address.url };
  }
  return { name, line: `${name}: ${yamlScalar(given.trim())}` };
}

/** Errs towards yes, since a password typed without escapes can hold any character. */
function mayHoldPassword(url: string): boolean {
  const userInfo = url.slice(url.indexOf(":") + 1, url.lastIndexOf("@") + 1);
  return userInfo.includes(":") || /[?&][^=]*(pass|%)[^=]*=/i.test(url);
}
