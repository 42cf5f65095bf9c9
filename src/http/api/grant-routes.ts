import { type } from "arktype";
import type { Authority, Grant } from "../../access/authority.ts";
import { grantDocument } from "../../access/grant-document.ts";
import { isInt64 } from "../../values/integers.ts";
import { parseFields } from "../request-body.ts";
import { badRequest, forbidden, HttpError, json } from "../responses.ts";
import { type RouteParts, type Routes, type VerifiedRequest, withLogin } from "../route.ts";

const ChangeShape = type({
  "+": "reject",
  expected_revision: /^(0|-?[1-9][0-9]{0,18})$/,
  enabled: "boolean",
});

const CHANGE_DEADLINE_MS = 5000;

/** An administrator's own SQL grant. No request names another account. */
export function grantRoutes(parts: RouteParts): Routes {
  const { access, config } = parts;

  const forAdministrator = (handle: (verified: VerifiedRequest) => Response | Promise<Response>) =>
    withLogin(parts, (verified) => {
      if (verified.authority.principal.kind !== "admin") throw notAnAdministrator();
      if (!config.enabled) throw new HttpError(503, "unavailable", "Data is switched off.");
      return handle(verified);
    });

  async function change({ authority, body }: VerifiedRequest): Promise<Response> {
    const expected = "expected_revision (a decimal string), enabled (a boolean)";
    const fields = parseFields(body, ChangeShape, expected);
    const revision = BigInt(fields.expected_revision);
    if (!isInt64(revision)) {
      throw badRequest("expected_revision is outside the signed 64-bit range.");
    }

    const outcome = await withinDeadline(
      access.grants.setAdminSql(authority, revision, fields.enabled),
    );
    if (outcome.kind === "ok") return present(authority, outcome.grant);
    if (outcome.kind === "not_found") throw noGrant();
    throw outcome.kind === "conflict" ? conflict() : notAnAdministrator();
  }

  return {
    "/api/v1/data-access/admin-sql/grant": {
      GET: forAdministrator(({ authority }) => present(authority, authority.grant)),
      PUT: forAdministrator(change),
    },
  };
}

function present({ principal, policyEpoch }: Authority, grant: Grant | undefined): Response {
  if (!grant) throw noGrant();
  return json(grantDocument(principal, grant, policyEpoch));
}

function withinDeadline<Outcome>(change: Promise<Outcome>): Promise<Outcome> {
  const advice = "The change may or may not be stored. Read the grant before trying again.";
  return new Promise((resolve, reject) => {
    const fail = (code: string) => reject(new HttpError(500, code, advice));
    const timer = setTimeout(fail, CHANGE_DEADLINE_MS, "deadline_exceeded");
    change.then(resolve, () => fail("unavailable")).finally(() => clearTimeout(timer));
  });
}

function noGrant(): HttpError {
  const advice = 'You have no grant. PUT {"expected_revision":"0","enabled":true} creates one.';
  return new HttpError(404, "grant_not_found", advice);
}

function conflict(): HttpError {
  const advice = "That is not the grant's revision. Read the grant, and send the one it has.";
  return new HttpError(409, "revision_conflict", advice);
}

function notAnAdministrator(): HttpError {
  return forbidden("This route is for active administrators.");
}
