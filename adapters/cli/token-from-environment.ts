import process from "node:process";
import { SetupError } from "../../src/errors.ts";
import { variable } from "../deployment/environment.ts";

/** The credential of `weir query` and `weir stdio`. A flag would show in the list of processes. */
export function tokenFromEnvironment(): string {
  const token = variable(process.env, "WEIR_TOKEN");
  if (token) return token;
  throw new SetupError(
    "Set WEIR_TOKEN to the token that `weir init` printed, or make one with `weir token create NAME`.",
  );
}
