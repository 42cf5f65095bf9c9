import type { OutputOptions } from "./output.ts";

/** The flags of every command that works on an existing deployment. */
export interface DeploymentFlags extends OutputOptions {
  readonly config?: string | undefined;
}
