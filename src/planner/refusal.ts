import type { Span } from "sqlite3-parser";
import { invalidRequest, type WeirError } from "../errors.ts";

/** Refuses a statement at a place in it. The position stands in for the text, which is never quoted. */
export function refusalAt({ span }: { readonly span: Span }, hint: string): WeirError {
  return invalidRequest(`Line ${span.line}, column ${span.col + 1}: ${hint}`);
}
