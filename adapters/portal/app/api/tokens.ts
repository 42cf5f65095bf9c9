import type { TokenOptions } from "../../../../src/access/tokens.ts";
import type { tokenDocument } from "../../../../src/http/api/token-document.ts";
import { request } from "./request.ts";

export type Token = ReturnType<typeof tokenDocument>;

export interface IssuedToken {
  readonly id: string;
  /** The secret. The server keeps only its hash. */
  readonly token: string;
}

const PATH = "/api/v1/tokens";

export async function listTokens(): Promise<readonly Token[]> {
  return (await request<{ tokens: Token[] }>("GET", PATH)).tokens;
}

export function createToken(options: TokenOptions): Promise<IssuedToken> {
  return request("POST", PATH, options);
}

export function revokeToken(id: string): Promise<void> {
  return request("DELETE", `${PATH}/${encodeURIComponent(id)}`);
}
