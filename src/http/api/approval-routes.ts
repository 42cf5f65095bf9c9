import { type } from "arktype";
import { parseFields } from "../request-body.ts";
import { forbidden, HttpError, json, notFound } from "../responses.ts";
import { type RouteParts, type Routes, withCredential, withLogin } from "../route.ts";

const DecisionShape = type({
  "+": "reject",
  decision: "'approve' | 'deny'",
  "justification?": "string",
});

export function approvalRoutes(parts: RouteParts): Routes {
  const { approvals } = parts.governor;
  return {
    "/api/v1/approvals": {
      GET: withCredential(parts, async ({ authority }) =>
        json({ approvals: await approvals.list(authority) }),
      ),
    },
    "/api/v1/approvals/:id": {
      POST: withLogin(parts, async ({ authority, body, request: { params } }) => {
        const expected = 'decision ("approve" or "deny"), justification (optional text)';
        const decision = parseFields(body, DecisionShape, expected);
        const outcome = await approvals.decide(authority, params.id ?? "", decision);
        switch (outcome.kind) {
          case "ok":
            return json(outcome.approval);
          case "not_found":
            throw notFound("There is no such approval.");
          case "already_decided":
            throw new HttpError(409, "already_decided", "This request is no longer waiting.");
          case "denied":
            throw forbidden("This account may not decide this request.");
        }
      }),
    },
  };
}
