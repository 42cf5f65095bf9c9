import { ConfigError, invalidRequest, type Path } from "../errors.ts";

/**
 * A part of a request that does not fit its dataset. Requests, reports and row policies are checked
 * by the same code, so the message is built as a hint is: from fixed text and names that the caller
 * may discover.
 */
export class Misfit extends Error {
  readonly path: Path;

  constructor(path: Path, message: string) {
    super(message);
    this.path = path;
  }
}

/** Runs `check` on what a caller sent, and reports a misfit as `invalid_request`. */
export function inRequest<T>(check: () => T): T {
  return replacingMisfit(check, ({ path, message }) => {
    const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`));
    return invalidRequest(path.length > 0 ? `${steps.join("").slice(1)}: ${message}` : message);
  });
}

/** Runs `check` on the part of a YAML document at `at`, and reports a misfit as a `ConfigError`. */
export function inDocument<T>(at: Path, check: () => T): T {
  return replacingMisfit(check, ({ path, message }) => new ConfigError([...at, ...path], message));
}

/** Runs `check`, and replaces a misfit with the error that `report` makes of it. */
export function replacingMisfit<T>(check: () => T, report: (misfit: Misfit) => Error): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof Misfit ? report(error) : error;
  }
}
