import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { SetupError } from "../../src/errors.ts";
import { errorCode } from "../error-code.ts";

/**
 * Makes sure that the state file exists, and returns a test of whether it is still that file.
 * SQLite goes on writing to a file that was deleted or replaced, where no receipt would last.
 */
export function claimStateFile(path: string, create: boolean): () => boolean {
  if (create) createPrivately(path);
  const found = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (!found) {
    throw new SetupError(
      `There is no state store at ${path}. Run \`weir init\`, or point \`state\` at an existing one.`,
    );
  }
  if (!found.isFile()) throw new SetupError(`The state store ${path} is not a file.`);
  return () => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino === found.ino;
}

/** SQLite gives the write-ahead log and its index the same mode as this file. */
function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}
