import type { IRequestStrict } from "itty-router";
import type { Authority } from "../access/authority.ts";
import type { Services } from "../services.ts";
import { credentialOf, invalidCredential } from "./credentials.ts";
import { readBody } from "./request-body.ts";
import { forbidden } from "./responses.ts";
import type { Sites } from "./sites.ts";

/** What the runtime knows about the other end of the connection. */
export interface Client {
  readonly address?: string | undefined;
}

export type Handler = (request: IRequestStrict, client?: Client) => Response | Promise<Response>;

/** Handlers by path and method. */
export type Routes = Readonly<
  Record<string, Partial<Readonly<Record<"GET" | "POST" | "PUT" | "DELETE", Handler>>>>
>;

export interface RouteParts extends Services {
  readonly sites: Sites;
}

export interface VerifiedRequest {
  readonly request: IRequestStrict;
  readonly authority: Authority;
  readonly body: ArrayBuffer;
}

type VerifiedHandler = (verified: VerifiedRequest) => Response | Promise<Response>;

/** A handler for any valid credential. */
export function withCredential({ access, sites }: RouteParts, handle: VerifiedHandler): Handler {
  return async (request) => {
    const credential = credentialOf(request, sites);
    // The body comes first, so that sending it slowly cannot outlast a revocation.
    const body = await readBody(request);
    const authority = await access.authenticate(credential);
    if (!authority) throw invalidCredential();
    return handle({ request, authority, body });
  };
}

/** A handler for people only: an agent's token must not be able to widen its own authority. */
export function withLogin(parts: RouteParts, handle: VerifiedHandler): Handler {
  return withCredential(parts, (verified) => {
    if (verified.authority.credential.kind === "login") return handle(verified);
    throw forbidden("This route needs a login. A token cannot use it.");
  });
}
