import type { SourceColumn } from "./source-schema.ts";

/** Matches whole words of a name as {@link wordsOf} spells it. A space may also be absent. */
function phrase(...alternatives: string[]): RegExp {
  const pattern = alternatives.join("|").replaceAll(" ", "_?");
  return new RegExp(`(?:^|_)(?:${pattern})(?:_|$)`);
}

const STORED_FORM = "(?:hash|hashed|digest|enc|encrypted|ciphertext|plain|raw|value|sha|md|b|hex)";

/** Secret whatever the column's type. */
const SECRETS: readonly (readonly [what: string, pattern: RegExp])[] = [
  [
    "a password",
    phrase(
      "[a-z]*pass(?:word|wd|wort|phrase|code)(?!less)[a-z]*",
      "pass (?:word|phrase|code|hash)",
      "(?:pwd?|pswd?|bcrypt|scrypt|argon)(?: hash)?",
      "(?:user|admin|db|login|smtp|hashed|encrypted) pass$",
      `pin(?: code| number| ${STORED_FORM})?$`,
      "security answers?",
    ),
  ],
  [
    "a credential",
    phrase(
      "[a-z]*secrets?(?:key|hash)?",
      "credentials?|creds",
      "(?:api|access|private|priv|signing|encryption|decryption|hmac|ssh|recovery) keys?",
      "[th]?otp|(?:mfa|2fa|two factor) (?:seed|key|codes?)",
      "(?:recovery|backup|reset|verification|auth|authorization|access) codes?",
      "connection (?:string|uri|url)|(?:database|db|webhook) ur[il]|dsn",
      "seed phrase|security stamp",
    ),
  ],
  [
    "a government identifier",
    phrase(
      "ssns?|social security(?: number| no)?$",
      "(?:national|tax|taxpayer) id(?:entifier)?(?: number)?",
      "national insurance (?:number|no)",
      "passport(?: number| num| no| id)?$",
      "drivers? licen[cs]e(?: number| no)?$",
    ),
  ],
  [
    "a payment credential",
    phrase(
      "(?:(?:credit |debit )?card|cc) (?:number|num|no|pan)",
      "(?:credit|debit) card$",
      "cvv|cvc|security code|iban",
      "bank account(?: number| no)?$|routing number",
    ),
  ],
];

/** Secret as text or bytes. As numbers they are counts, amounts and surrogate keys. */
const TEXT_SECRETS = phrase(
  `[a-z]*token(?: ${STORED_FORM}| string| data| json| key)*$`,
  "(?:access|refresh|o?auth|api|login|session|reset|bearer|push|device|csrf) tokens?",
  "(?:auth|session|master|licen[cs]e|app|service|stripe|aws|openai|webhook|hashed|encrypted) key",
  `key ${STORED_FORM}(?<!value)$`,
  "(?:salt|jwt|bearer|cookies?|authorization(?: header)?|auth header)$",
  "^pass$",
);

/** Facts about a secret that do not give it away: `password_changed_at`, `has_api_key`. */
const ABOUT_A_SECRET = phrase(
  "^(?:is|has|num|needs|must|requires?|uses|can)",
  "(?:at|on|date|time|timestamp|count|length|type|kind|status|name|label|scopes?|version)$",
  "(?:enabled|required|verified|changed|updated|created|expires|expiry|expiration|ttl)$",
  "(?:attempts|policy|strength|algorithm|used|usage|limit|events?)$",
);

/** A row's number in a table of secrets, such as `api_key_id`. */
const REFERENCE = phrase("(?:key|token|credential|secret|password|reset)_id$");

/** Tokens of a language model. */
const COUNTED_TOKENS = phrase(
  "(?:input|output|prompt|completion|total|cached?|reasoning|model|llm|usage|daily|monthly) tokens?",
  "(?:per|first|last|max|stop) tokens?",
);

/** `apiKey2`, `API-KEY` and `Api Key` are all `api_key`. */
function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/([A-Z])([A-Z][a-z]{2})/g, "$1_$2")
    .toLowerCase()
    .replace(/(?<=[a-z_])\d+(?=_|$)/g, "")
    .replace(/[^\p{L}\d]+/gu, "_")
    .replace(/^_|_$/g, "");
}

function secretIn(words: string, isNumeric: boolean): string | undefined {
  if (ABOUT_A_SECRET.test(words)) return undefined;
  const known = SECRETS.find(([, pattern]) => pattern.test(words));
  if (known) return known[0];
  const isText = !isNumeric && TEXT_SECRETS.test(words) && !COUNTED_TOKENS.test(words);
  return isText ? "a credential" : undefined;
}

/** Why a column looks like a secret, if it does. A guess from its name and type. */
export function columnSecret({ name, type }: Pick<SourceColumn, "name" | "type">) {
  const words = wordsOf(name);
  if (type === "INTEGER" && REFERENCE.test(words)) return undefined;
  const isNumeric = (type === "INTEGER" || type === "REAL") && !/(^|_)token$/.test(words);
  const what = secretIn(words, isNumeric);
  return what && `Its name suggests ${what}.`;
}

/** Why a whole table looks like a store of secrets, if it does. */
export function tableSecret(name: string): string | undefined {
  const words = wordsOf(name);
  const isSecret = secretIn(words.replace(/(token|key)s$/, "$1"), false) !== undefined;
  return isSecret && !phrase("pin|cookies?|salt|pass").test(words)
    ? "Its name suggests that it stores secrets."
    : undefined;
}
