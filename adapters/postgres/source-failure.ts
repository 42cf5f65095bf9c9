import { SetupError, WeirError } from "../../src/errors.ts";
import { SqlFault } from "../../src/snapshot/connection.ts";
import { errorCode } from "../error-code.ts";

const UNREACHABLE = "The source database cannot be reached. Try again, or tell its operator.";

/** By SQLSTATE. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/^(08|57P|53300)/, UNREACHABLE],
  [/^42501$/, "The source database refuses Weir's role access to a table. Tell its operator."],
  [/^55000$/, "A materialized view in the source is not populated. Tell its operator."],
  [
    /^(22021|22P05)$/,
    "A source value is not valid text in its database's encoding. Leave out the column, or filter out the row.",
  ],
];

/** What a failed read rejects with. The server's text can quote SQL and data, so it is dropped. */
export function sourceFailure(error: unknown): Error {
  if (error instanceof WeirError || error instanceof SqlFault) return error;
  const code = errorCode(error);
  const hint =
    error instanceof SetupError
      ? UNREACHABLE
      : (HINTS.find(([pattern]) => pattern.test(code))?.[1] ??
        "The source database failed while it was being read. Try again, or tell its operator.");
  return new WeirError("source_unavailable", { hint });
}
