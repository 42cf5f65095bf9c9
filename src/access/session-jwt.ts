import { NS_PER_MS, NS_PER_SECOND } from "../clock.ts";

const ALGORITHM = "HS256";
const ISSUER = "weir";

export interface SessionClaims {
  readonly loginId: string;
  readonly accountId: string;
  readonly tenant: string;
  readonly issuedAt: bigint;
  readonly expiresAt: bigint;
}

const encoder = new TextEncoder();

// jose is loaded on first use: a deployment that only agents call never needs it.

export async function signSession(claims: SessionClaims, signingKey: string): Promise<string> {
  const { SignJWT } = await import("jose/jwt/sign");
  return new SignJWT()
    .setProtectedHeader({ alg: ALGORITHM, typ: "JWT" })
    .setIssuer(ISSUER)
    .setAudience(claims.tenant)
    .setSubject(claims.accountId)
    .setJti(claims.loginId)
    .setIssuedAt(Number(claims.issuedAt / NS_PER_SECOND))
    .setExpirationTime(Number(claims.expiresAt / NS_PER_SECOND))
    .sign(encoder.encode(signingKey));
}

/** Whether this key signed the JWT for this tenant. The state store says if its login still stands. */
export async function isSignedSession(
  jwt: string,
  signingKey: string,
  tenant: string,
  now: bigint,
): Promise<boolean> {
  const { jwtVerify } = await import("jose/jwt/verify");
  const expected = {
    algorithms: [ALGORITHM],
    issuer: ISSUER,
    audience: tenant,
    requiredClaims: ["exp"],
    currentDate: new Date(Number(now / NS_PER_MS)),
  };
  return jwtVerify(jwt, encoder.encode(signingKey), expected).then(
    () => true,
    () => false,
  );
}
