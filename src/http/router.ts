import { type IRequestStrict, IttyRouter } from "itty-router";
import { WeirError } from "../errors.ts";
import type { Log } from "../log.ts";
import type { Services } from "../services.ts";
import { approvalRoutes } from "./api/approval-routes.ts";
import { grantRoutes } from "./api/grant-routes.ts";
import { loginRoutes } from "./api/login-routes.ts";
import { tokenRoutes } from "./api/token-routes.ts";
import { refuseUrlCredentials } from "./credentials.ts";
import { mcpRoutes } from "./mcp/mcp-routes.ts";
import { type Portal, portalRoute } from "./portal-route.ts";
import { badRequest, forbidden, HttpError, json, notFound, respond } from "./responses.ts";
import {
  type Client,
  type Handler,
  type RouteParts,
  type Routes,
  withCredential,
} from "./route.ts";
import { createSites } from "./sites.ts";

export interface HttpOptions {
  /** False switches off the portal and the login routes. Existing logins and tokens still work. */
  readonly ui?: boolean | undefined;
  readonly portal?: Portal | undefined;
}

const health = byMethod({ GET: () => json({ status: "ok" }) });

/** Weir's whole HTTP surface, as a function from `Request` to `Response` that never rejects. */
export function createRouter(services: Services, { ui = true, portal }: HttpOptions) {
  const sites = createSites(services.config.hosts);
  const parts: RouteParts = { ...services, sites };
  const routes: Routes = {
    ...mcpRoutes(parts),
    ...grantRoutes(parts),
    ...tokenRoutes(parts),
    ...approvalRoutes(parts),
    ...(ui ? loginRoutes(parts) : {}),
    "/metrics": {
      GET: withCredential(parts, async () => {
        const { contentType, text } = await services.metrics.render();
        return respond(200, text, { "content-type": contentType });
      }),
    },
  };

  const router = IttyRouter<IRequestStrict, [Client | undefined], Response | undefined>();
  router.all("/healthz", (request) => {
    sites.requireKnown(request, { anyAddress: true });
    return health(request);
  });
  router.all("*", (request) => {
    sites.requireKnown(request);
    refuseUrlCredentials(request.query);
  });
  for (const [path, handlers] of Object.entries(routes)) router.all(path, byMethod(handlers));
  if (ui && portal) router.get("*", portalRoute(portal)).head("*", portalRoute(portal));

  return async (request: Request, client?: Client): Promise<Response> => {
    try {
      return (await router.fetch(request, client)) ?? notFound("No such route.").toResponse();
    } catch (error) {
      // Deno builds the URL from `Host` without checking it.
      if (!URL.canParse(request.url)) return badRequest("The Host is not valid.").toResponse();
      return toHttpError(error, services.log).toResponse();
    }
  };
}

function byMethod(handlers: Routes[string]): Handler {
  const known = new Map<string, Handler>(Object.entries(handlers));
  if (handlers.GET) known.set("HEAD", handlers.GET);
  const allow = [...known.keys()].join(", ");
  return (request, client) => {
    const handler = known.get(request.method);
    if (handler) return handler(request, client);
    throw new HttpError(405, "method_not_allowed", `This route takes ${allow}.`, { allow });
  };
}

/** Drops the text of an unexpected error, since a driver's can quote SQL and data. */
function toHttpError(error: unknown, log: Log): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof WeirError) {
    const message = error.hint ?? error.label;
    if (error.category === "invalid_request") return badRequest(message);
    if (error.category === "access_denied") return forbidden(message);
    return new HttpError(503, "unavailable", "The state store is unavailable. Try again.");
  }
  log({
    level: "error",
    event: "request_failed",
    error: error instanceof Error ? error.name : null,
  });
  return new HttpError(500, "unavailable", "The request failed. Try again.");
}
