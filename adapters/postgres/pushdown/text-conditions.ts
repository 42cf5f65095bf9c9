import { foldName, quoteName } from "../../../src/values/text.ts";
import { textLiteral } from "../text-literal.ts";
import type { MappedColumn } from "../type-mapping.ts";
import { allOf, anyOf, type ColumnConditions, inList, TRUE } from "./column-conditions.ts";

export type TextConditions = Required<ColumnConditions<string>>;

/** What a database does with text. */
export interface TextTraits {
  /** In another encoding, only ASCII is sure to convert, and to sort as it does in SQLite. */
  readonly utf8: boolean;
  /** Not so in a Turkish locale, where `citext` tells `I` from `i`. */
  readonly foldsAscii: boolean;
}

const ASCII = /^[\0-\x7f]*$/;
/** PostgreSQL has no NUL, UTF-8 no lone surrogate, and SQLite's `LIKE` takes the rest for one. */
const UNSAFE = /[\0\p{Surrogate}\ufffd-\uffff]/u;
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** The start of a pattern whose spellings are searched for: at most three letters, so eight. */
const LIKE_PREFIX = /^(?:[^a-z%_]*[a-z]){0,3}[^a-z%_]*/;

/** For any column whose snapshot value is text. SQLite compares bytes, or folds ASCII only. */
export function textConditions(column: MappedColumn, traits: TextTraits): TextConditions {
  const { sql, native, mapping } = column;
  const plain = native.type === "text" || native.type === "varchar";
  // A `timestamptz` would print its offset; in UTC, the plain type prints the snapshot's text.
  const value = native.type === "timestamptz" ? `${sql}::timestamp` : mapping.select(sql);
  const text = plain ? sql : `(${value})::text`;
  // An index serves only the collation that it was built with, even if another sorts alike.
  const bytes = plain && native.bytewise ? text : `${text} COLLATE "C"`;
  const compared = mapping.nocase ? `lower(${bytes})` : bytes;
  const fold = mapping.nocase ? foldName : (operand: string) => operand;
  const isSafe = (operand: string) => !UNSAFE.test(operand) && (traits.utf8 || ASCII.test(operand));

  function oneOf(operands: readonly string[]): string | undefined {
    if (!operands.every(isSafe)) return undefined;
    const values = operands.map(fold);
    const among = (expression: string, kept = values) => inList(expression, kept.map(textLiteral));
    if (plain && native.deterministic) return among(sql);
    if (native.type === "uuid") {
      return among(
        sql,
        values.filter((value) => UUID.test(value)),
      );
    }
    if (native.type === "enum" && !native.isDomain) {
      return among(
        sql,
        values.filter((value) => native.labels.includes(value)),
      );
    }
    // The type's own equality is looser than SQLite's, but it is the one that an index serves.
    if (plain || native.type === "bpchar") return allOf(among(sql), among(compared));
    return allOf(citextSearch(column, traits, values), among(compared));
  }

  return {
    oneOf,
    compare(op, operand) {
      if (op === "=") return oneOf([operand]);
      return isSafe(operand) ? `${compared} ${op} ${textLiteral(fold(operand))}` : undefined;
    },
    find(kind, part) {
      if (!isSafe(part)) return undefined;
      return `strpos(${bytes}, ${textLiteral(part)}) ${kind === "contains" ? "> 0" : "= 1"}`;
    },
    like(pattern) {
      // In SQL_ASCII, `_` matches a byte and not a character.
      if (!isSafe(pattern) || (!traits.utf8 && pattern.includes("_"))) return undefined;
      const folded = foldName(pattern);
      const searchable = plain && native.deterministic && column.indexed;
      return allOf(searchable ? prefixSearch(sql, folded) : TRUE, like(`lower(${bytes})`, folded));
    },
  };
}

function like(expression: string, pattern: string): string {
  return `${expression} LIKE ${textLiteral(pattern.replaceAll("\\", "\\\\"))}`;
}

/** PostgreSQL's `LIKE` can use an index but minds case, so each spelling is asked for. */
function prefixSearch(column: string, foldedPattern: string): string {
  const prefix = LIKE_PREFIX.exec(foldedPattern)?.[0];
  if (!prefix) return TRUE;
  let spellings = [""];
  for (const character of prefix) {
    const cases = /[a-z]/.test(character) ? [character, character.toUpperCase()] : [character];
    spellings = spellings.flatMap((start) => cases.map((next) => start + next));
  }
  return anyOf(...spellings.map((spelling) => like(column, `${spelling}%`)));
}

/** Named in full: outside the search path, a bare `=` would quietly be that of `text`. */
function citextSearch(
  { sql, native }: MappedColumn,
  traits: TextTraits,
  values: readonly string[],
) {
  if (native.type !== "citext" || native.typeSchema === null) return TRUE;
  if (!traits.foldsAscii || !values.every((value) => ASCII.test(value))) return TRUE;
  const schema = quoteName(native.typeSchema);
  const list = `ARRAY[${values.map(textLiteral).join(", ")}]::${schema}.citext[]`;
  return `${sql} OPERATOR(${schema}.=) ANY (${list})`;
}
