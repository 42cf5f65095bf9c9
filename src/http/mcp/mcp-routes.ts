import type { Authority } from "../../access/authority.ts";
import type { Route } from "../../execution/attempt.ts";
import { ADMINISTRATORS_ONLY } from "../../tools/gateway.ts";
import { credentialOf, invalidCredential } from "../credentials.ts";
import { declaresJson, readBody } from "../request-body.ts";
import { forbidden, HttpError, json, respond } from "../responses.ts";
import type { Handler, RouteParts, Routes } from "../route.ts";
import { answer, loadSdk } from "./answer.ts";
import { errorReply, INVALID_REQUEST, type RpcRequest, readMessage } from "./json-rpc.ts";
import { RunningCalls } from "./running-calls.ts";

/** MCP's Streamable HTTP without sessions or streams: one message in, one JSON reply out. */
export function mcpRoutes({ access, gateway, sites }: RouteParts): Routes {
  const running = new RunningCalls();

  /**
   * Undefined while the state store is down. The client may then still connect, but is listed no
   * tools, and the gateway refuses its calls since it cannot verify them either.
   */
  async function identify(credential: string, route: Route): Promise<Authority | undefined> {
    let authority: Authority | undefined;
    try {
      authority = await access.authenticate(credential);
    } catch {
      return undefined;
    }
    if (!authority) throw invalidCredential();
    if (route === "admin" && authority.principal.kind !== "admin") {
      throw forbidden(ADMINISTRATORS_ONLY);
    }
    return authority;
  }

  const endpoint =
    (route: Route): Handler =>
    async (request) => {
      const credential = credentialOf(request, sites);
      // The body comes first, so that sending it slowly cannot outlast a revocation.
      const body = await readBody(request);
      const authority = await identify(credential, route);
      if (!declaresJson(request)) {
        throw new HttpError(415, "unsupported_media_type", "Send Content-Type: application/json.");
      }

      const message = readMessage(body);
      if (message.kind === "malformed") return json(message.reply, 400);
      if (message.kind === "cancellation") running.cancel(credential, message.id);
      if (message.kind !== "request") return respond(202);

      const listTools = async () => (authority ? gateway.list(authority, route) : []);
      return running.run(credential, message.id, request.signal, async (signal) => {
        const refusal = await checkVersion(request, message);
        if (refusal) return json(refusal, 400);
        const caller = { credential, authority, route, signal, listTools };
        return json(await answer(gateway, message, caller));
      });
    };

  return { "/mcp/admin": { POST: endpoint("admin") }, "/mcp": { POST: endpoint("mcp") } };
}

async function checkVersion({ headers }: Request, { id, method }: RpcRequest) {
  const version = headers.get("mcp-protocol-version");
  if (version === null || method === "initialize") return undefined;
  const { PROTOCOL_VERSIONS } = await loadSdk();
  if (PROTOCOL_VERSIONS.includes(version)) return undefined;
  const advice = `Unsupported protocol version. Use one of: ${PROTOCOL_VERSIONS.join(", ")}.`;
  return errorReply(id, INVALID_REQUEST, advice);
}
