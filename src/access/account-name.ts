import { SetupError } from "../errors.ts";
import type { Role } from "./authority.ts";

const MAX_NAME_LENGTH = 254;
const EMAIL = /^[^\s@\p{C}]+@[^\s@\p{C}]+$/u;
const PLAIN_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*$/u;

/** The name as it is stored and shown. Throws a `SetupError` if it does not suit the role. */
export function checkAccountName(typed: string, role: Role): string {
  const name = typed.trim().normalize("NFC");
  if (name.length > MAX_NAME_LENGTH) {
    throw new SetupError(`An account's name has at most ${MAX_NAME_LENGTH} characters.`);
  }
  if (role === "service" && !PLAIN_NAME.test(name)) {
    throw new SetupError("A service account's name has only letters, digits, '.', '_' and '-'.");
  }
  if (role !== "service" && !EMAIL.test(name)) {
    throw new SetupError(
      `An account with the role ${role} is named by an email, such as dev-017@example.com.`,
    );
  }
  return name;
}

/** What a name is looked up by, whatever its letter case. Empty if no account could have it. */
export function accountKey(typed: string): string {
  const name = typed.trim();
  if (name.length > 4 * MAX_NAME_LENGTH || name.includes("\0")) return "";
  return name.normalize("NFC").toLowerCase();
}
