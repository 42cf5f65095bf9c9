import { createEngine, createState, reduce, type Select, type Token } from "sqlite3-parser";
import { invalidRequest } from "../errors.ts";
import { readTokens, tokenId } from "./read-tokens.ts";
import { refusalAt } from "./refusal.ts";
import { syntaxHint } from "./syntax-hint.ts";

const ONLY_SELECT =
  'Only one read-only SELECT or WITH statement can run. For the schema, call data__catalog with {"schema": "admin_sql"}.';

/** The parser's complaints about text that fits its grammar, by how they start. */
const COMPLAINTS: readonly (readonly [start: string, hint: string])[] = [
  ["DISTINCT aggregates", "An aggregate with DISTINCT takes exactly one argument."],
  ["duplicate WITH", "Two CTEs have the same name."],
  ["all VALUES", "Every row of VALUES must have the same number of columns."],
  ["unknown join type", "A join is INNER, CROSS, LEFT, RIGHT or FULL."],
  ["a NATURAL join", "A NATURAL join takes no ON or USING."],
  ["a JOIN clause", "ON and USING must follow a JOIN."],
  ["no tables specified", "* needs a FROM clause."],
];

const ILLEGAL = tokenId("ILLEGAL");
const SEMICOLON = tokenId("SEMI");
const END_OF_INPUT = tokenId("$");

/** Parses text that must hold exactly one `SELECT`. */
export function parseStatement(sql: string): Select {
  const tokens = readTokens(sql);
  const last = tokens.at(-1);
  if (!last) throw invalidRequest(ONLY_SELECT);
  const span = { ...last.span, length: 0 };
  const ending = [SEMICOLON, END_OF_INPUT].map((type): Token => ({ type, text: ";", span }));

  const state = createState();
  const parser = createEngine(reduce, state);
  for (const [index, token] of [...tokens, ...ending].entries()) {
    if (token.type !== ILLEGAL) parser.next(token.type, token, token.span);
    if (token.type === ILLEGAL || parser.phase === "errored") {
      throw refusalAt(token, syntaxHint(tokens, index));
    }
  }
  const [statement, second] = state.cmds;
  if (statement?.type !== "SelectStmt") throw invalidRequest(ONLY_SELECT);
  if (second) throw refusalAt(second, "Send one statement at a time.");
  const [error] = state.errors;
  if (error) {
    const complaint = COMPLAINTS.find(([start]) => error.message.startsWith(start));
    throw refusalAt(error, complaint?.[1] ?? "Syntax error.");
  }
  return statement.body;
}
