import { type } from "arktype";
import { accountNameOf } from "../../access/authority.ts";
import { NS_PER_SECOND } from "../../clock.ts";
import { deviceCookie, deviceOf, sessionCookie } from "../credentials.ts";
import { parseFields, readBody } from "../request-body.ts";
import { HttpError, json, respond } from "../responses.ts";
import { type Handler, type RouteParts, type Routes, withCredential, withLogin } from "../route.ts";

const LoginShape = type({ "+": "reject", email: "string", password: "string" });

export function loginRoutes(parts: RouteParts): Routes {
  const { access, clock, config, governor, sites } = parts;

  const signIn: Handler = async (request, client) => {
    // Otherwise another page could sign the browser in to an account of its own choosing.
    sites.requireOwnPage(request);
    const fields = parseFields(await readBody(request), LoginShape, "email, password");
    if (!access.logins.available) {
      const advice = "This instance has no signing key. Set WEIR_SIGNING_KEY, or use a token.";
      throw new HttpError(503, "unavailable", advice);
    }
    const device = deviceOf(request);
    const login = await access.logins.open({ ...fields, address: client?.address, device });
    if (login.kind === "refused") {
      throw new HttpError(401, "invalid_credentials", "The email or the password is wrong.");
    }
    if (login.kind === "throttled") {
      const wait = String(login.retryAfterSeconds);
      const advice = `Too many attempts. Try again in ${wait} s.`;
      throw new HttpError(429, "too_many_attempts", advice, { "retry-after": wait });
    }
    const lifetime = Number((login.expiresAt - clock.now()) / NS_PER_SECOND);
    const response = json({ token: login.token });
    response.headers.append("set-cookie", sessionCookie(request, login.token, lifetime));
    if (device) response.headers.append("set-cookie", deviceCookie(request, device));
    return response;
  };

  const signOut = withLogin(parts, async ({ request, authority }) => {
    await access.logins.close(authority);
    return respond(204, null, { "set-cookie": sessionCookie(request, "", 0) });
  });

  const describeCaller = withCredential(parts, ({ authority: { principal, credential } }) =>
    json({
      id: principal.subjectId,
      name: accountNameOf(principal),
      role: principal.kind,
      tenant: principal.tenantId,
      credential: credential.kind,
      data_enabled: config.enabled,
      approvals_configured: governor.approvals.configured,
    }),
  );

  return {
    "/api/v1/auth/login": { POST: signIn },
    "/api/v1/auth/logout": { POST: signOut },
    "/api/v1/auth/me": { GET: describeCaller },
  };
}
