import { SetupError } from "../../src/errors.ts";

/** The libpq parameters that Weir honours, each with the environment variable that stands in. */
const VARIABLE_OF_PARAMETER = {
  host: "PGHOST",
  port: "PGPORT",
  dbname: "PGDATABASE",
  user: "PGUSER",
  password: "PGPASSWORD",
  options: "PGOPTIONS",
  application_name: "PGAPPNAME",
  connect_timeout: "PGCONNECT_TIMEOUT",
  channel_binding: "PGCHANNELBINDING",
  sslmode: "PGSSLMODE",
  sslnegotiation: "PGSSLNEGOTIATION",
  sslrootcert: "PGSSLROOTCERT",
  sslcrl: "PGSSLCRL",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslpassword: undefined,
} as const;

type Parameter = keyof typeof VARIABLE_OF_PARAMETER;
export type ConnectionParameters = { [name in Parameter]?: string };

/** Hosting services and other drivers add these to the URLs they hand out. None affects safety. */
const IGNORED =
  /^(keepalives\w*|client_encoding|fallback_application_name|target_session_attrs|pgbouncer|schema|supa|connection_limit|pool_timeout|uselibpqcompat)$/;

const URL_PARTS =
  /^postgres(?:ql)?:\/\/(?:(?<user>[^:]*)(?::(?<password>.*))?@)?(?<host>\[[\w:.%]+\]|[\w.%-]*)(?::(?<port>\d*))?(?:\/(?<dbname>[^?@]*))?(?:\?(?<query>[^@]*))?$/is;

const ESCAPES =
  "In a user name, password or parameter, write @ as %40, / as %2F, ? as %3F, & as %26 and % as %25.";

/**
 * Reads a PostgreSQL URL, with libpq's `PG*` variables for what it leaves out. Its errors quote
 * nothing from the URL, since any part of a mistyped one may be a piece of the password.
 *
 * A WHATWG parser will not do: it reads `postgres://u:k@7#z@db/x` as the host `7`. Here the
 * credentials end at the last `@`, and a URL that could be read in a second way is refused.
 */
export function parseConnectionUrl(
  url: string,
  env: Readonly<Record<string, string | undefined>>,
): ConnectionParameters {
  const { query = "", ...parts } = URL_PARTS.exec(url)?.groups ?? malformed();
  if (/[/?]/.test(`${parts.user}${parts.password}`)) malformed();

  const parameters: ConnectionParameters = {};
  const set = (name: string, value: string | undefined) => {
    if (isParameter(name)) {
      if (value) parameters[name] = value;
    } else if (!IGNORED.test(name)) {
      const known = Object.keys(VARIABLE_OF_PARAMETER).join(", ");
      throw new SetupError(`The PostgreSQL URL has an unknown parameter. Weir knows: ${known}.`);
    }
  };
  for (const [name, variable] of Object.entries(VARIABLE_OF_PARAMETER)) {
    set(name, variable && env[variable]);
  }
  for (const [name, text = ""] of Object.entries(parts)) {
    set(name, decode(name === "host" ? text.replace(/^\[|\]$/g, "") : text));
  }
  for (const pair of query.split("&").filter(Boolean)) {
    const [name = "", ...value] = pair.split("=");
    if (pair === "ssl=true") set("sslmode", "require");
    else set(decode(name), decode(value.join("=")));
  }
  return parameters;
}

function isParameter(name: string): name is Parameter {
  return Object.hasOwn(VARIABLE_OF_PARAMETER, name);
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return malformed();
  }
}

function malformed(): never {
  throw new SetupError(
    `The PostgreSQL URL is not of the form postgres://user:password@host:port/database, with one host. ${ESCAPES}`,
  );
}
