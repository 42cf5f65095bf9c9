import type { Span } from "sqlite3-parser";
import { invalidRequest, type WeirError } from "../errors.ts";

interface Located {
  readonly span: Span;
}

/** A hint about one place in a statement. The position stands in for the text, never quoted. */
export function locatedHint({ span }: Located, hint: string): string {
  return `Line ${span.line}, column ${span.col + 1}: ${hint}`;
}

export function refusalAt(place: Located, hint: string): WeirError {
  return invalidRequest(locatedHint(place, hint));
}
