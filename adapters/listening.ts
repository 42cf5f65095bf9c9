import { SetupError } from "../src/errors.ts";
import { errorCode } from "./error-code.ts";

export interface ListenOptions {
  /** Defaults to 127.0.0.1. */
  readonly host?: string | undefined;
  /** Defaults to 8080. Zero takes any free port. */
  readonly port?: number | undefined;
  /**
   * For a process that only serves Weir: lets the server change globals. On Node it replaces
   * `Request` and `Response` with faster ones; on Deno it hides one notice from `console.warn`.
   */
  readonly ownsProcess?: boolean | undefined;
}

export interface Listening {
  /** Where this machine reaches the server, such as `http://127.0.0.1:8080`. */
  readonly url: string;
  /** Stops listening, and gives open requests three seconds to end. It leaves the Weir running. */
  close(): Promise<void>;
}

export const DEFAULT_HOST = "127.0.0.1";
export const DEFAULT_PORT = 8080;

/** Longer than a closing Weir gives its calls, so that a cancelled one still gets its reply. */
export const DRAIN_MS = 3000;

export function isEveryAddress(host: string): boolean {
  return host === "0.0.0.0" || host === "::";
}

/** `host` as it is written in a URL or a `Host` header. */
export function hostName(host: string): string {
  if (isEveryAddress(host)) return DEFAULT_HOST;
  return host.includes(":") ? `[${host}]` : host;
}

/** Says what to do about a failure to listen, from the code that either runtime gives it. */
export function listenFailure(error: unknown, host: string, port: number): SetupError {
  const code = errorCode(error);
  if (code === "EADDRINUSE") {
    return new SetupError(`Port ${port} is in use. Stop what holds it, or choose another --port.`);
  }
  if (code === "EACCES") {
    return new SetupError(`This user may not listen on port ${port}. Choose a --port above 1023.`);
  }
  return new SetupError(
    `Cannot listen on ${host}, port ${port}. Give --host an address of this machine, such as 127.0.0.1.`,
  );
}
