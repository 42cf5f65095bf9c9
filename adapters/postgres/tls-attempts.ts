import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import type { ConnectionOptions } from "node:tls";
import { SetupError } from "../../src/errors.ts";
import type { ConnectionParameters } from "./connection-url.ts";

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

/** The files that libpq looks for in `~/.postgresql` when the URL names none. */
const DEFAULT_FILES = {
  sslrootcert: "root.crt",
  sslcrl: "root.crl",
  sslcert: "postgresql.crt",
  sslkey: "postgresql.key",
} as const;

/** The ways to connect that `sslmode` permits, in libpq's order. `false` is without TLS. */
export function tlsAttempts(parameters: ConnectionParameters): (ConnectionOptions | false)[] {
  const systemRoots = parameters.sslrootcert === "system";
  const mode = parameters.sslmode ?? (systemRoots ? "verify-full" : "prefer");
  if (!SSL_MODES.includes(mode)) {
    throw new SetupError(`sslmode must be one of: ${SSL_MODES.join(", ")}.`);
  }
  if (mode === "disable" || parameters.host?.startsWith("/")) return [false];

  const ca = systemRoots ? undefined : readFile(parameters, "sslrootcert");
  // Anyone can get a certificate from a public authority, so its chain alone proves nothing.
  if (systemRoots ? mode !== "verify-full" : mode === "verify-ca" && !ca) {
    throw new SetupError(
      "Give sslrootcert, the file of the server's own certificate authority, or use sslmode=verify-full.",
    );
  }
  const tls: ConnectionOptions = {
    ca,
    crl: readFile(parameters, "sslcrl"),
    cert: readFile(parameters, "sslcert"),
    key: readFile(parameters, "sslkey"),
    passphrase: parameters.sslpassword,
    // As in libpq, a root certificate is checked in any mode once there is one.
    rejectUnauthorized: mode === "verify-full" || ca !== undefined,
    ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
  if (mode === "allow") return [false, tls];
  return mode === "prefer" ? [tls, false] : [tls];
}

function readFile(parameters: ConnectionParameters, name: keyof typeof DEFAULT_FILES) {
  const home = process.env.HOME;
  const fallback = home && join(home, ".postgresql", DEFAULT_FILES[name]);
  const path = parameters[name] ?? (fallback && existsSync(fallback) ? fallback : undefined);
  try {
    return path === undefined ? undefined : readFileSync(path, "utf8");
  } catch {
    throw new SetupError(`The file for ${name} cannot be read. Check its path and permissions.`);
  }
}
