import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { findProgram } from "../../test/support/postgres.ts";

/** Runs `psql` on a database, and fails at its first error. */
export function psql(url: string, ...args: string[]): void {
  const flags = ["-Xq", "-v", "ON_ERROR_STOP=1"];
  execFileSync(findProgram("psql"), [...flags, url, ...args], { stdio: "pipe" });
}

/** Loads the Pagila sample into a database, from the folder that holds its scripts. */
export function loadPagila(url: string, folder: string): void {
  psql(url, "-f", join(folder, "pagila-schema.sql"), "-f", join(folder, "pagila-data.sql"));
}
