import { parserDefs, type Token, type TokenId, tokenize, tokenName } from "sqlite3-parser";
import { invalidRequest } from "../errors.ts";
import { refusalAt } from "./refusal.ts";

/** SQLite stops reading at a NUL, and a lone surrogate has no UTF-8: it would run other text. */
const UNREADABLE = /[\0\p{Surrogate}]/u;

/**
 * SQLite skips a byte order mark before any token. The parser reads it as part of a name, and skips
 * its three bytes read as Latin-1 instead. Either way the two would disagree about a name.
 */
const MARKED = /^(\uFEFF|\u00EF\u00BB\u00BF)/;

export function tokenId(name: string): TokenId {
  return parserDefs.symbols.indexOf(name) as TokenId;
}

const ID = tokenId("ID");
const TRIVIA = new Set([tokenId("SPACE"), tokenId("COMMENT")]);
const NAMES = new Set(["ID", "STRING", "JOIN_KW", "WINDOW", "OVER"].map(tokenId));

/** Splits a statement into the tokens that SQLite would see, without spaces and comments. */
export function readTokens(sql: string): Token[] {
  if (UNREADABLE.test(sql)) {
    throw invalidRequest("sql must be valid Unicode without NUL. For a NUL, write char(0).");
  }
  const tokens: Token[] = [];
  for (const token of tokenize(sql.replace(/^\uFEFF/, " "), { emitTrivia: true })) {
    if (MARKED.test(token.text)) throw refusalAt(token, "Remove the byte order mark here.");
    if (!TRIVIA.has(token.type)) tokens.push(token);
  }
  return tokens.map((token, index) => (isName(tokens, index) ? { ...token, type: ID } : token));
}

/** Whether a word that is a keyword only in some places is a name here. The parser does not look. */
function isName(tokens: readonly Token[], index: number): boolean {
  const kindAt = (offset: number) => {
    const token = tokens[index + offset];
    return token && tokenName(token.type);
  };
  switch (kindAt(0)) {
    case "WINDOW":
      return !(mayBeName(tokens[index + 1]) && kindAt(2) === "AS");
    case "OVER":
      return !(kindAt(-1) === "RP" && (kindAt(1) === "LP" || mayBeName(tokens[index + 1])));
    case "FILTER":
      return !(kindAt(-1) === "RP" && kindAt(1) === "LP");
    case "WITHIN":
      return kindAt(1) !== "GROUP";
    default:
      return false;
  }
}

function mayBeName(token: Token | undefined): boolean {
  if (!token) return false;
  return NAMES.has(token.type) || parserDefs.tables.yyFallback?.[token.type] === ID;
}
