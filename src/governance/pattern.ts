import { RE2JS } from "re2js";
import { SetupError } from "../errors.ts";

/** Compiles an operator's regular expression. RE2 never backtracks, so no input can stall it. */
export function compilePattern(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    const cause = error instanceof Error ? error.message : "it does not compile";
    throw new SetupError(
      `The pattern is not RE2, which has no lookaround or backreferences: ${cause}`,
    );
  }
}
