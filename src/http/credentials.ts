import { FAMILIAR_SECONDS } from "../access/login-throttle.ts";
import { randomId } from "../random-id.ts";
import { INVALID_CREDENTIAL } from "../tools/gateway.ts";
import { declaresJson } from "./request-body.ts";
import { forbidden, HttpError } from "./responses.ts";
import { isServedSecurely, type Sites } from "./sites.ts";

const COOKIE_NAME = "agentctl_session";
const COOKIE = new RegExp(`(?:^|;) *${COOKIE_NAME}=([\\w-]+\\.[\\w-]+\\.[\\w-]+) *(?:;|$)`);
const DEVICE_NAME = "weir_device";
const DEVICE_COOKIE = new RegExp(`(?:^|;) *${DEVICE_NAME}=([0-9a-f]{32}) *(?:;|$)`);
const BEARER = /^Bearer +(\S+)$/i;
const CREDENTIAL_PARAMETER = /token|key|auth|bearer|jwt|session|passw|secret|credential|^pat$/i;

/** URLs end up in histories and proxy logs, so one that carries a credential must never work. */
export function refuseUrlCredentials(parameters: object): void {
  if (!Object.keys(parameters).some((name) => CREDENTIAL_PARAMETER.test(name))) return;
  const advice = "Take the credential out of the URL. Send it as Authorization: Bearer.";
  throw new HttpError(400, "credential_in_url", advice);
}

/** The request's bearer credential or, only if it has no `Authorization`, the JWT in its cookie. */
export function credentialOf(request: Request, sites: Sites): string {
  const { headers, method } = request;
  const authorization = headers.get("authorization");
  const found =
    authorization === null ? COOKIE.exec(headers.get("cookie") ?? "") : BEARER.exec(authorization);
  if (!found?.[1]) {
    const challenge = { "www-authenticate": 'Bearer realm="weir"' };
    throw new HttpError(401, "unauthenticated", "Send Authorization: Bearer TOKEN.", challenge);
  }
  if (authorization === null) {
    sites.requireOwnPage(request);
    // Another site can post a form without asking first, but not JSON.
    if (method === "POST" && headers.has("content-type") && !declaresJson(request)) {
      throw forbidden("With the cookie, a body must be sent as application/json.");
    }
  }
  return found[1];
}

export function invalidCredential(): HttpError {
  const challenge = { "www-authenticate": 'Bearer realm="weir", error="invalid_token"' };
  return new HttpError(401, "unauthenticated", INVALID_CREDENTIAL, challenge);
}

/** The `Set-Cookie` that stores a login in the browser. A lifetime of zero removes it. */
export function sessionCookie(request: Request, token: string, lifetimeSeconds: number): string {
  return setCookie(request, `${COOKIE_NAME}=${token}`, "/", lifetimeSeconds);
}

/**
 * The secret by which login throttling knows a browser again, or a new one. It confers nothing
 * else. Other clients seldom keep cookies, and get none.
 */
export function deviceOf({ headers }: Request): string | undefined {
  if (!headers.has("sec-fetch-site")) return undefined;
  return DEVICE_COOKIE.exec(headers.get("cookie") ?? "")?.[1] ?? randomId();
}

/** The `Set-Cookie` that has the browser send `device` with its later logins. */
export function deviceCookie(request: Request, device: string): string {
  return setCookie(request, `${DEVICE_NAME}=${device}`, "/api/v1/auth/login", FAMILIAR_SECONDS);
}

function setCookie(request: Request, pair: string, path: string, lifetimeSeconds: number): string {
  const attributes = [`Path=${path}`, `Max-Age=${lifetimeSeconds}`, "HttpOnly", "SameSite=Strict"];
  if (isServedSecurely(request)) attributes.push("Secure");
  return [pair, ...attributes].join("; ");
}
