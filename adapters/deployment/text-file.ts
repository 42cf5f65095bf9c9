import { readFileSync } from "node:fs";
import { SetupError } from "../../src/errors.ts";
import { errorCode } from "../error-code.ts";

const decoder = new TextDecoder("utf-8", { fatal: true });

/** A UTF-8 file's text without a byte-order mark, or undefined if there is no such file. */
export function readTextFile(path: string): string | undefined {
  let bytes: Uint8Array;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const code = errorCode(error);
    if (code === "ENOENT") return undefined;
    throw new SetupError(`Cannot read ${path} (${code}). Check that it is a file you may read.`);
  }
  try {
    return decoder.decode(bytes);
  } catch {
    throw new SetupError(`${path} is not UTF-8 text. Save it with the UTF-8 encoding.`);
  }
}
