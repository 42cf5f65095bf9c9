import { SetupError } from "../../src/errors.ts";
import { errorCode } from "../error-code.ts";

/** Matched against an error's code and message, most telling first. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [
    /^28P01|password authentication failed|SASL authentication failed/,
    "PostgreSQL refused the user name or password. Check both in the URL, where characters such as @, # and / are written %40, %23 and %2F.",
  ],
  [/password must be a/i, "PostgreSQL asks for a password. Put it in the URL or in PGPASSWORD."],
  [
    /^3D000|no such database/,
    "That PostgreSQL server has no such database. Check the name at the end of the URL.",
  ],
  [/^42501/, "The PostgreSQL role lacks a privilege. Grant it CONNECT on the database."],
  [/^53300/, "PostgreSQL has no free connection. Close some, or raise the limit."],
  [/^57P0/, "PostgreSQL is starting or stopping. Try again in a moment."],
  [
    /ALTNAME|not valid for name|NotValidForName/i,
    "The server's certificate is for another host name. Use that name, or sslmode=verify-ca.",
  ],
  [
    /^\w*(CERT|UNABLE_TO_VERIFY)|invalid peer certificate|UnknownIssuer/,
    "The server's certificate is not trusted, or has expired. Set sslrootcert to the file of its certificate authority.",
  ],
  [
    /^28000/,
    "PostgreSQL does not admit this role. Check the user name, and the server's pg_hba.conf: it may need TLS or a client certificate (sslcert, sslkey).",
  ],
  [
    /channel binding/,
    "The server does not offer channel binding, which the URL requires. It needs TLS and SCRAM.",
  ],
  [/^(ENOTFOUND|EAI_)/, "The PostgreSQL host name was not found."],
  [
    /^(ECONNREFUSED|ENOENT|EHOSTUNREACH|ENETUNREACH)/,
    "No PostgreSQL server answers at that host and port. Check the URL, and that it is running.",
  ],
  [
    /^ETIMEDOUT|timeout expired/,
    "PostgreSQL did not answer in time. Check the host, the port and any firewall, or raise connect_timeout.",
  ],
  [
    /does not support SSL/,
    "The server does not offer TLS, which sslmode requires. Turn it on there, or use sslmode=disable.",
  ],
  [/SSL|TLS/, "TLS with the server failed. Check sslmode, sslcert, sslkey and sslpassword."],
];

/** Says what to do about failed attempts to connect. Driver text can quote the URL, so none is kept. */
export function connectionAdvice(errors: readonly unknown[]): SetupError {
  const texts = errors.map((error) => `${errorCode(error)} ${String(error)}`);
  const found = ADVICE.find(([pattern]) => texts.some((text) => pattern.test(text)));
  return new SetupError(
    found?.[1] ?? "Could not connect to PostgreSQL. Check the URL, and the server's log.",
  );
}
