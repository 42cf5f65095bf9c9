import type { Role } from "../../../../src/access/authority.ts";
import { nullOn, RequestError, request } from "./request.ts";

export interface Account {
  readonly id: string;
  readonly name: string;
  readonly role: Role;
  readonly data_enabled: boolean;
  readonly approvals_configured: boolean;
}

/** Null if nobody is signed in. */
export function currentAccount(): Promise<Account | null> {
  return request<Account>("GET", "/api/v1/auth/me").catch(nullOn("unauthenticated"));
}

/** The session lives in a cookie that scripts cannot read. The reply's copy of it is dropped. */
export async function signIn(email: string, password: string): Promise<Account> {
  await request("POST", "/api/v1/auth/login", { email, password });
  const account = await currentAccount();
  if (account) return account;
  throw new RequestError("no_cookie", "The browser did not keep the session. Allow cookies here.");
}

export function signOut(): Promise<void> {
  return request("POST", "/api/v1/auth/logout", {});
}
