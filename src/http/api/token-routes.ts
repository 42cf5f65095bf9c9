import { type } from "arktype";
import { SetupError } from "../../errors.ts";
import { parseFields } from "../request-body.ts";
import { badRequest, json, notFound, respond } from "../responses.ts";
import { type RouteParts, type Routes, withLogin } from "../route.ts";
import { tokenDocument } from "./token-document.ts";

const TokenShape = type({ "+": "reject", "tools?": "string[]", "label?": "string" });

/** A signed-in person's own tokens. */
export function tokenRoutes(parts: RouteParts): Routes {
  const { tokens } = parts.access;
  return {
    "/api/v1/tokens": {
      GET: withLogin(parts, async ({ authority }) => {
        const own = await tokens.list(authority.principal.subjectId);
        return json({ tokens: own.map(tokenDocument) });
      }),
      POST: withLogin(parts, async ({ authority, body }) => {
        const fields = parseFields(body, TokenShape, "label and tools, both optional");
        const { id, token } = await tokens
          .create({ kind: "account", authority }, authority.principal.subjectId, fields)
          .catch((error: unknown) => {
            throw error instanceof SetupError ? badRequest(error.message) : error;
          });
        return json({ id, token }, 201);
      }),
    },
    "/api/v1/tokens/:id": {
      DELETE: withLogin(parts, async ({ authority, request: { params } }) => {
        const owner = authority.principal.subjectId;
        if (await tokens.revoke({ kind: "account", authority }, params.id ?? "", owner)) {
          return respond(204);
        }
        throw notFound("You have no token with that id.");
      }),
    },
  };
}
